"""Imports the modules that declare this app's jobs."""

from annotations.llm import worker  # noqa: F401
from annotations.scoring import job  # noqa: F401
