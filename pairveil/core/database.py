"""Get the database ready before a command uses it, and read it at one moment."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from pairveil.core.errors import UserError


def needs_migration() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def ensure_ready() -> None:
    """SQLite migrates by itself. PostgreSQL is shared, so its operator chooses the moment."""
    mark = settings.PAIRVEIL_HOME / "uses-postgresql"
    if connection.vendor != "sqlite":
        if needs_migration():
            raise UserError("The database is not up to date. Run `pairveil migrate` first.")
        with suppress(OSError):  # a full disk must not stop a backup
            mark.touch()
        return
    # A second database would take the site's files for strays, and an erasure would delete them.
    if mark.exists():
        raise UserError(
            "This data folder belongs to a site on PostgreSQL. Set DATABASE_URL, or give "
            f"PAIRVEIL_HOME another folder. If that site is gone for good, delete {mark}."
        )
    with FileLock(settings.PAIRVEIL_HOME / "setup.lock"):
        if needs_migration():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as it stood at the first query, while others go on writing."""
    if connection.in_atomic_block:
        yield
        return
    begin = "BEGIN DEFERRED"
    if connection.vendor == "postgresql":
        begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    # Not atomic(): on SQLite that would take the only write lock.
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
