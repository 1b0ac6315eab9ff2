"""Imports the modules that take part in an erasure or an import."""

from exports import erasing  # noqa: F401
from exports.training import erasing as training_erasing  # noqa: F401
from exports.training.scoring import services as scoring  # noqa: F401
