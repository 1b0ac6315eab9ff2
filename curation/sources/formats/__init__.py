"""The formats. Each module here has a FORMAT, or several FORMATS."""

from collections.abc import Iterator
from importlib import import_module

from curation.sources.formats.base import Format

# In the order in which they are tried: the more fields one needs, the earlier.
_MODULES = (
    "paper",
    "label_studio",
    "vqav2",
    "vqa",
    "coco",
    "vispr",
    "privacy_csv",
    "table",
)


def _declared() -> Iterator[Format]:
    for name in _MODULES:
        module = import_module(f"{__name__}.{name}")
        yield from getattr(module, "FORMATS", None) or [module.FORMAT]


FORMATS: dict[str, Format] = {each.name: each for each in _declared()}
