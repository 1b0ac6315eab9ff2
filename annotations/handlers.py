"""Imports the modules that register this app's import and erasure handlers."""

from annotations import intake, mending  # noqa: F401
from annotations.schemes import imports  # noqa: F401
from annotations.scoring import services  # noqa: F401
