"""Imports the modules that take part in an erasure."""

from exports import erasing  # noqa: F401
