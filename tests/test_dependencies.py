import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent


def versions(lines, operator):
    return {
        canonicalize_name(each.name): [s.version for s in each.specifier if s.operator == operator]
        for each in map(Requirement, lines)
    }


def test_each_lower_bound_is_the_version_that_is_tested():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = versions((ROOT / "constraints.txt").read_text().split(), "==")
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        bounds = versions(group, ">=")
        assert bounds == {name: pins.get(name) for name in bounds}
