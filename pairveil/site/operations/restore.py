"""Load a backup into an empty site, on either database."""

import json
import zlib
from collections.abc import Container
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.apps.registry import Apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from curation.models import Record
from modeling.files import write_json
from pairveil import APP_LABELS
from pairveil.core.accounts.models import User
from pairveil.core.data_folder import KEYS_FILE
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Report
from pairveil.core.storage import missing_files
from pairveil.site.operations import table_dumps
from pairveil.site.operations.backup import FILES, FORMAT_VERSION, MANIFEST, TABLES


def restore_backup(source: Path, report: Report) -> dict[str, Any]:
    """Returns the manifest. Its `missing` names the files that the restored rows lack."""
    try:
        with ZipFile(source) as archive:
            manifest = _read_manifest(archive)
            _require_empty_site()
            report("Checking the backup", 0, 0)
            if damaged := archive.testzip():
                raise BadZipFile(damaged)
            # Rows last: until they are committed the site is empty, and this can run again.
            _restore_files(archive, report)
            write_json(settings.PAIRVEIL_HOME / KEYS_FILE, json.loads(archive.read(KEYS_FILE)))
            _restore_tables(archive, _schema_as_of(manifest), manifest["rows"], report)
    except (BadZipFile, zlib.error, EOFError):
        raise UserError(f"{source} is damaged, or is not a Pairveil backup.") from None
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    return manifest | {"missing": missing_files()}


def _read_manifest(archive: ZipFile) -> dict[str, Any]:
    known = MigrationExecutor(connection).loader.graph.nodes
    try:
        manifest: dict[str, Any] = json.loads(archive.read(MANIFEST))
        newer = manifest["format_version"] > FORMAT_VERSION or any(
            tuple(migration) not in known for migration in manifest["migrations"]
        )
        if not newer:
            # Raises KeyError for an entry that is absent.
            for name in (KEYS_FILE, *(f"{TABLES}{table}.jsonl" for table in manifest["rows"])):
                archive.getinfo(name)
    except (KeyError, ValueError, TypeError):
        raise BadZipFile from None
    if newer:
        raise UserError("This backup was made by a later Pairveil. Upgrade, then restore it.")
    return manifest


def _require_empty_site() -> None:
    present = connection.introspection.table_names()
    if any(table._meta.db_table in present and table.objects.exists() for table in (User, Record)):
        raise UserError(
            "This site already has people or records, and a restore never replaces them. Set "
            "PAIRVEIL_HOME to a new folder and, on PostgreSQL, DATABASE_URL to an empty database."
        )


def _restore_files(archive: ZipFile, report: Report) -> None:
    names = [name for name in archive.namelist() if name.startswith(FILES)]
    paths = [PurePosixPath(name.removeprefix(FILES)) for name in names]
    if any(path.is_absolute() or ".." in path.parts or not path.parts for path in paths):
        raise BadZipFile
    for done, (name, path) in enumerate(zip(names, paths, strict=True)):
        report("Restoring files", done, len(names))
        with archive.open(name) as content:
            default_storage.save(str(path), File(content))


def _schema_as_of(manifest: dict[str, Any]) -> Apps:
    """Bring the empty database to the tables that the backup's version had."""
    nothing: list[tuple[str, str | None]] = [(label, None) for label in APP_LABELS]
    then = [(label, name) for label, name in manifest["migrations"]]
    if set(then) != _applied_leaves():
        MigrationExecutor(connection).migrate(nothing)
    executor = MigrationExecutor(connection)
    executor.migrate(then)
    return executor.loader.project_state(then).apps


def _applied_leaves() -> set[tuple[str, str]]:
    applied = sorted(MigrationExecutor(connection).loader.applied_migrations)
    return set({label: name for label, name in applied if label in APP_LABELS}.items())


def _restore_tables(archive: ZipFile, apps: Apps, saved: Container[str], report: Report) -> None:
    # Early backups lack the many-to-many tables.
    kept = [table for table in table_dumps.kept_tables(apps) if table._meta.label_lower in saved]
    # Both databases check references at the commit, so the order of the tables is free.
    with transaction.atomic(), connection.cursor() as cursor:
        for done, table in enumerate(kept):
            report("Restoring the database", done, len(kept))
            # Any command makes its dataset on first use, even on an empty site.
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table._meta.db_table)}")
            with archive.open(f"{TABLES}{table._meta.label_lower}.jsonl") as lines:
                table_dumps.load(table, lines)
        for statement in connection.ops.sequence_reset_sql(no_style(), kept):
            cursor.execute(statement)
