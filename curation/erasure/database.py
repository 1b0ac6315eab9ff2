"""The parts of an erasure that differ between SQLite and PostgreSQL."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock

from curation.models import Dataset
from pairveil.core.errors import Conflict

_LOCK_SPACE = 0x45524153
CHECKPOINT_SECONDS = 30.0


@contextmanager
def one_at_a_time(dataset: Dataset) -> Iterator[None]:
    """Two erasures must not rewrite one release at once. A killed process gives the lock up."""
    if connection.vendor == "sqlite":
        with FileLock(settings.PAIRVEIL_HOME / "erasure.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, %s)", [_LOCK_SPACE, dataset.pk])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s, %s)", [_LOCK_SPACE, dataset.pk])


def purge_deleted_rows() -> None:
    """Leave no deleted byte in SQLite's files."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    try:
        with connection.cursor() as cursor:
            # secure_delete misses the stale copies that rows leave as they move between pages.
            cursor.execute("VACUUM")
    finally:
        # Also gives back the space that a rewrite took before the disk was full.
        _empty_log()


def _empty_log() -> None:
    with connection.cursor() as cursor:
        usual_timeout = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        # A checkpoint holds up writers while it waits, so it waits a little at a time.
        cursor.execute("PRAGMA busy_timeout=200")
        try:
            deadline = time.monotonic() + CHECKPOINT_SECONDS
            while cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise Conflict("Something else is still reading the database.")
                time.sleep(0.2)
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual_timeout}")
