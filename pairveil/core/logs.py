"""Logs say where something failed, and never what the data was."""

import logging
import traceback
from typing import Any


class ContentFreeFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        # Another handler may have cached the full traceback on the record.
        record.exc_text = None
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        """Leave out the exception's message: database and parser errors quote their input."""
        kind, _, trace = ei
        name = kind.__qualname__ if kind else "no exception"
        return "".join(["Traceback (most recent call last):\n", *traceback.format_tb(trace), name])
