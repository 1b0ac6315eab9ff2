"""Refuse packages that are too old: they fail late in a run, or give wrong results in silence."""

import re
from importlib import metadata

from modeling.errors import ModelingError

# As in the ml extra of pyproject.toml.
OLDEST = {"scikit-learn": "1.9.1", "torch": "2.13.0", "transformers": "5.27.1"}


def require_supported_versions() -> None:
    for package, oldest in OLDEST.items():
        try:
            installed = metadata.version(package)
        except metadata.PackageNotFoundError:
            continue
        if _numbers(installed) < _numbers(oldest):
            raise ModelingError(
                f"{package} {installed} is installed, and Pairveil needs {oldest} or newer. "
                f'Run: pip install "{package}>={oldest}"'
            )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
