"""Apply a trained filter. docs/api.md promises these names."""

from pathlib import Path

from modeling.defences.hardened.filter import HardenedFilter


class TokenFilter(HardenedFilter):
    """The filter of any run: call it on tokens, or use it `attached` to a model."""


def load_filter(path: str | Path) -> TokenFilter:
    """Read a filter that `pairveil train tgap` wrote, ready to apply."""
    return TokenFilter.load(path)
