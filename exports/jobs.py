"""Imports the modules that declare this app's jobs."""

from exports.releases import erasure, services  # noqa: F401
from exports.training import steps, tries  # noqa: F401
