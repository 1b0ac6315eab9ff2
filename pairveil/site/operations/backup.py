"""Write a whole site into one zip file. `docs/backups.md` describes the format."""

import json
import logging
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import OperationalError, connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from curation.erasure.services import finish, notice
from curation.models import Dataset, OwedErasure, Tombstone
from modeling.files import atomic_file
from pairveil import APP_LABELS, __version__
from pairveil.core import database
from pairveil.core.accounts.access_log import log_access
from pairveil.core.data_folder import KEYS_FILE
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Report
from pairveil.core.storage import describe_missing, needed_files, stored_files
from pairveil.site.operations import table_dumps

logger = logging.getLogger(__name__)
FORMAT_VERSION = 1
MANIFEST = "backup.json"
TABLES = "database/"
FILES = "files/"
# The only stored files that no row points at.
PROMPTS = "prompts/"
TRIES = 3


class _SiteChanged(Exception):
    """An erasure or a deletion has changed what the backup would have to hold."""


def write_backup(target: Path, report: Report, *, allow_missing: bool = False) -> dict[str, Any]:
    """Returns the manifest. `target` appears only when it is whole."""
    if target.resolve().is_relative_to(settings.PAIRVEIL_HOME.resolve()):
        raise UserError("Put the backup outside the data folder, so that it outlives that folder.")
    if target.exists():
        raise UserError(f"{target} already exists. Name a new file: a backup replaces nothing.")
    with atomic_file(target) as file:
        manifest = _write_with_retries(file, report, allow_missing)
        file.flush()
        os.fsync(file.fileno())
    try:
        log_access(None, None, "made a backup")
    except OperationalError as error:
        # A full data disk is when a backup is needed most.
        logger.warning("The backup is whole, but the access log could not note it: %s", error)
    return manifest


def _write_with_retries(file: IO[bytes], report: Report, allow_missing: bool) -> dict[str, Any]:
    for _ in range(TRIES):
        _finish_erasures(report)
        file.seek(0)
        file.truncate()
        with suppress(_SiteChanged), ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            return _write(archive, report, allow_missing)
    raise UserError("Something was erased or deleted during each try. Run it again later.")


def _finish_erasures(report: Report) -> None:
    for dataset in Dataset.objects.filter(pk__in=OwedErasure.objects.values("dataset")):
        report("Finishing an erasure", 0, 0)
        if not finish(dataset):
            raise UserError(f"In {dataset}: {notice(dataset)}")


def _write(archive: ZipFile, report: Report, allow_missing: bool) -> dict[str, Any]:
    archive.write(settings.PAIRVEIL_HOME / KEYS_FILE, KEYS_FILE)
    with database.snapshot():
        if OwedErasure.objects.exists():
            raise _SiteChanged
        tombstones = Tombstone.objects.count()
        needed = needed_files()
        rows = _write_tables(archive, report)
    prompts = {name for name in stored_files(PROMPTS) if not name.endswith(".part")}
    copied = _write_files(archive, needed | prompts, report)
    missing = needed - copied
    erased = OwedErasure.objects.exists() or Tombstone.objects.count() != tombstones
    if erased or (missing and not missing <= needed_files()):
        raise _SiteChanged
    if missing and not allow_missing:
        raise UserError(
            f"{describe_missing(missing)} No backup was written. To save all the rest, add "
            "--allow-missing."
        )
    leaves = MigrationLoader(connection).graph.leaf_nodes()
    manifest = {
        "format_version": FORMAT_VERSION,
        "pairveil_version": __version__,
        "created_at": timezone.now().isoformat(),
        "migrations": [leaf for leaf in leaves if leaf[0] in APP_LABELS],
        "rows": rows,
        "files": len(copied),
        "missing": sorted(missing),
    }
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _write_tables(archive: ZipFile, report: Report) -> dict[str, int]:
    kept, rows = table_dumps.kept_tables(apps), {}
    for done, table in enumerate(kept):
        report("Copying the database", done, len(kept))
        name = table._meta.label_lower
        with archive.open(f"{TABLES}{name}.jsonl", "w", force_zip64=True) as out:
            out.writelines(table_dumps.dump(table))
        rows[name] = table._base_manager.count()
    return rows


def _write_files(archive: ZipFile, names: set[str], report: Report) -> set[str]:
    """Returns those that were there."""
    copied = set()
    # In reverse order uploads/ comes first, whose files are deleted as soon as they are imported.
    for done, name in enumerate(sorted(names, reverse=True)):
        report("Copying files", done, len(names))
        # A bare ZipInfo stores without compressing.
        with (
            suppress(FileNotFoundError),
            default_storage.open(name) as source,
            archive.open(ZipInfo(FILES + name), "w", force_zip64=True) as out,
        ):
            shutil.copyfileobj(source, out)
            copied.add(name)
    return copied
