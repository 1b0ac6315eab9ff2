"""Imports the modules that declare this app's jobs."""

from exports import services  # noqa: F401
