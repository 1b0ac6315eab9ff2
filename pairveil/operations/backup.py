"""Write a whole site into one zip file. `docs/backups.md` describes the format."""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from curation.models import Tombstone
from pairveil import APP_LABELS, __version__, database
from pairveil.accounts.access_log import log_access
from pairveil.errors import UserError
from pairveil.home import KEYS_FILE
from pairveil.jobs.attempt import Report
from pairveil.operations import tables

FORMAT_VERSION = 1
MANIFEST = "backup.json"
TABLES = "database/"
FILES = "files/"
TRIES = 3


def write_backup(target: Path, report: Report) -> dict[str, Any]:
    if target.exists():
        raise UserError(f"{target} already exists. Name a new file: a backup replaces nothing.")
    if target.resolve().is_relative_to(settings.PAIRVEIL_HOME.resolve()):
        raise UserError("Put the backup outside the data folder, so that it outlives that folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{target.name}.part")
    try:
        draft.touch(mode=0o600)
        for _ in range(TRIES):
            erased = Tombstone.objects.count()
            manifest = _write(draft, report)
            # An erasure would leave the backup with rows whose files are gone.
            if Tombstone.objects.count() == erased:
                draft.replace(target)
                log_access(None, None, "made a backup")
                return manifest
    finally:
        draft.unlink(missing_ok=True)
    raise UserError("Records were erased during each try. Run it again when erasure has ended.")


def _write(path: Path, report: Report) -> dict[str, Any]:
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(settings.PAIRVEIL_HOME / KEYS_FILE, KEYS_FILE)
        # Rows first: a file is always stored before the row that names it.
        rows = _write_tables(archive, report)
        leaves = MigrationLoader(connection).graph.leaf_nodes()
        manifest = {
            "format_version": FORMAT_VERSION,
            "pairveil_version": __version__,
            "created_at": timezone.now().isoformat(),
            "migrations": [leaf for leaf in leaves if leaf[0] in APP_LABELS],
            "rows": rows,
            "files": _write_files(archive, report),
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _write_tables(archive: ZipFile, report: Report) -> dict[str, int]:
    kept, rows = tables.kept_tables(apps), {}
    with database.snapshot():
        for done, table in enumerate(kept):
            report("Copying the database", done, len(kept))
            name = table._meta.label_lower
            with archive.open(f"{TABLES}{name}.jsonl", "w", force_zip64=True) as out:
                out.writelines(tables.dump(table))
            rows[name] = table._base_manager.count()
    return rows


def _write_files(archive: ZipFile, report: Report) -> int:
    count = 0
    for name in stored_files():
        # A job may just have removed its upload. A bare ZipInfo stores without compressing.
        with (
            suppress(FileNotFoundError),
            default_storage.open(name) as source,
            archive.open(ZipInfo(FILES + name), "w", force_zip64=True) as out,
        ):
            shutil.copyfileobj(source, out)
            count += 1
        report("Copying files", count, 0)
    return count


def stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in sorted(files) if not name.endswith(".part"))
    for name in sorted(folders):
        yield from stored_files(f"{folder}{name}/")
