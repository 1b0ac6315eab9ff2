"""Imports the modules that take part in an erasure, an import or a backup."""

from exports import needed_files  # noqa: F401
from exports.releases import erasure  # noqa: F401
from exports.training import erasure as training_erasure  # noqa: F401
from exports.training.scoring import services as scoring  # noqa: F401
