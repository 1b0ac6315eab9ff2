"""Imports the modules that register this app's import and erasure handlers."""

from annotations import intake  # noqa: F401
