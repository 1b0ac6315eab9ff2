"""Copy a stored release into a local folder: all of it, or none."""

import os
import shutil
from pathlib import Path

from exports.models import Release
from exports.releases import contents, store
from exports.releases.scratch import scratch_folder
from modeling.release import MANIFEST
from pairveil.core.accounts.access_log import log_access
from pairveil.core.errors import Conflict, UserError
from pairveil.core.jobs.attempt import Report


def check_destination(folder: Path) -> None:
    """Raise unless a release can go there without replacing anything."""
    if folder.is_dir():
        if any(path != _partial_folder(folder) for path in folder.iterdir()):
            raise UserError(f"{folder} is not empty. Name a new or empty folder.")
    elif os.path.lexists(folder):
        raise UserError(f"{folder} is a file. Name a new or empty folder.")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise UserError(f"{nearest} is not a folder that you can write to. Name another.")


def copy_release(release: Release, folder: Path, report: Report = store.no_progress) -> None:
    """`folder` must be new or empty. A later erasure does not reach the copy."""
    check_destination(folder)
    for _ in range(store.MAX_TRIES):
        with scratch_folder() as staged:
            if _stage(release, staged, report):
                check_destination(folder)
                _move(staged, folder)
                return
    raise Conflict(store.BUSY)


def copy_and_log(release: Release, folder: Path, report: Report) -> None:
    """Make a copy for the person at the command line, and log it as a download is logged."""
    copy_release(release, folder, report)
    log_access(None, release.dataset_id, "copied a release to a folder", release.name)


def _stage(release: Release, staged: Path, report: Report) -> bool:
    """Write the files, and say whether the release went without an erasure meanwhile."""
    with store.opened(release) as bundle:
        unchanged = Release.objects.filter(pk=release.pk, revision=release.revision)
        paths = contents.paths(bundle)
        try:
            for done, path in enumerate(paths):
                report("Copying files", done, len(paths))
                (staged / path).parent.mkdir(parents=True, exist_ok=True)
                with (staged / path).open("wb") as file:
                    file.writelines(contents.chunks(release.dataset_id, bundle, path))
        except UserError:
            if unchanged.exists():
                raise
    return unchanged.exists()


def _move(staged: Path, folder: Path) -> None:
    """From another disk this is a copy, so the files get their place only once all have come."""
    partial = _partial_folder(folder)
    partial.parent.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(partial, ignore_errors=True)
    try:
        shutil.move(staged, partial)
        if not folder.is_dir():
            partial.rename(folder)
            return
        # The folder itself stays: it may be a mount point, or a shell's working directory.
        for path in sorted(partial.iterdir(), key=lambda path: path.name == MANIFEST):
            path.rename(folder / path.name)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _partial_folder(folder: Path) -> Path:
    if folder.is_dir():
        return folder / ".pairveil-partial"
    return folder.with_name(f".{folder.name}.pairveil-partial")
