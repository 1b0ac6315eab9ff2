"""Apply a trained filter. docs/api.md promises these names."""

from modeling.defences.tgap.filters import TokenFilter, load_filter

__all__ = ["TokenFilter", "load_filter"]
