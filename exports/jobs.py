"""Imports the modules that declare this app's jobs."""

from exports.releases import (
    erasure,  # noqa: F401
    services,  # noqa: F401
)
from exports.training import steps  # noqa: F401
from exports.training.scoring import job  # noqa: F401
