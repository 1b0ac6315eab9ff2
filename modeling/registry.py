"""Name a class without importing it, so that the web app can list methods with no torch."""

from pkgutil import resolve_name
from typing import Any, NamedTuple


class Entry(NamedTuple):
    title: str
    path: str  # "module:Class"

    def load(self) -> Any:
        return resolve_name(self.path)
