"""Imports the modules that declare this app's jobs."""

from annotations.llm import worker  # noqa: F401
