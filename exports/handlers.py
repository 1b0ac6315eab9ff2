"""Imports the modules that take part in an erasure or a backup."""

from exports.releases import erasure  # noqa: F401
from exports.training import erasure as training_erasure  # noqa: F401
