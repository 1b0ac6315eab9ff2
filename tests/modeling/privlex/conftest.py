import json

import pytest

from modeling import cli
from tests.modeling.privlex.tiny import tiny_clip


@pytest.fixture(scope="package")
def clip(tmp_path_factory):
    return tiny_clip(tmp_path_factory.mktemp("tiny-clip"))


@pytest.fixture
def command(capsys, tmp_path):
    """Runs `pairveil ...` with a cache of its own, and returns what it printed."""

    def run(*arguments, status=0, as_json=True):
        cache = [] if "compare-weights" in arguments else ["--cache", tmp_path / "cache"]
        capsys.readouterr()
        exited = cli.main([*map(str, [*arguments, *cache]), *["--json"] * as_json])
        printed = capsys.readouterr()
        assert exited == status, printed.err
        return json.loads(printed.out) if as_json else printed.out

    return run
