import sqlite3
import time
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

# SQLite pauses for 1, 2 and 5 ms, and then ever longer, up to 100 ms.
TRY_FOR_MS = 8


class DatabaseWrapper(base.DatabaseWrapper):
    def _start_transaction_under_autocommit(self) -> None:
        """Wait for the write lock in short tries, as long in all as `busy_timeout` allows.

        In one long try, the lock lies idle while writers sleep, and those who came last go first.
        """
        (usual,) = self.connection.execute("PRAGMA busy_timeout").fetchone()
        deadline = time.monotonic() + usual / 1000
        self.connection.execute(f"PRAGMA busy_timeout={TRY_FOR_MS}")
        try:
            while True:
                try:
                    return super()._start_transaction_under_autocommit()  # type: ignore[misc]
                except OperationalError as error:
                    code = getattr(error.__cause__, "sqlite_errorcode", 0)
                    if code & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
        finally:
            self.connection.execute(f"PRAGMA busy_timeout={usual}")

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=Cursor)


class Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        # Django's pattern takes longer to read a wide SELECT than SQLite takes to run it.
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)
