"""The formats. Each is a module here with a FORMAT."""

from importlib import import_module

from curation.sources.formats.base import Format

# In the order in which they are tried: the more fields one needs, the earlier.
_MODULES = (
    "paper",
    "parquet",
    "vqav2",
    "infographicvqa",
    "docvqa",
    "stvqa",
    "textvqa",
    "vizwiz",
    "vispr",
    "privacy_csv",
    "captions",
)
FORMATS: dict[str, Format] = {
    each.name: each for each in (import_module(f"{__name__}.{name}").FORMAT for name in _MODULES)
}
