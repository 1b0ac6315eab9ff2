import sqlite3
import threading
import time
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

SHORTEST_PAUSE, LONGEST_PAUSE = 0.0005, 0.02
# A process's writers wait in line, and only the first of them keeps trying.
_line = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    def _start_transaction_under_autocommit(self) -> None:
        """Wait for the write lock in turn, as long in all as `busy_timeout` allows.

        SQLite's own pauses grow to 100 ms, so the lock lies idle, and those who came last go first.
        """
        (limit_ms,) = self.connection.execute("PRAGMA busy_timeout").fetchone()
        began = time.monotonic()
        self.connection.execute("PRAGMA busy_timeout=0")
        is_first = _line.acquire(timeout=limit_ms / 1000)
        try:
            while True:
                try:
                    return super()._start_transaction_under_autocommit()  # type: ignore[misc]
                except OperationalError as error:
                    code = getattr(error.__cause__, "sqlite_errorcode", 0)
                    waited = time.monotonic() - began
                    if code & 0xFF != sqlite3.SQLITE_BUSY or waited > limit_ms / 1000:
                        raise
                time.sleep(min(SHORTEST_PAUSE + waited / 500, LONGEST_PAUSE))
        finally:
            if is_first:
                _line.release()
            self.connection.execute(f"PRAGMA busy_timeout={limit_ms}")

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=Cursor)


class Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        # Django's pattern takes longer to read a wide SELECT than SQLite takes to run it.
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)
