"""Imports the modules that take part in an erasure, an import or a backup."""

from exports import erasing, needed_files  # noqa: F401
from exports.training import erasing as training_erasing  # noqa: F401
from exports.training.scoring import services as scoring  # noqa: F401
