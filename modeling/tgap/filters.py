"""Apply a trained filter. docs/api.md promises these names."""

from pathlib import Path

from modeling.defences.clamp import Clamper
from modeling.defences.filters import Filter
from modeling.defences.hardened.filter import HardenedFilter
from modeling.defences.perturbation import Perturber
from modeling.defences.redact.finder import Finder


class TokenFilter(HardenedFilter):
    """The filter of TGAP or `hardened`: call it on tokens, or use it `attached` to a model."""


def load_filter(path: str | Path) -> Filter:
    """Read a filter of any method that `pairveil train tgap` wrote, ready to apply."""
    return TokenFilter.load(path, Clamper, Finder, Perturber)
