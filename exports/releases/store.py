"""Keep a release's bundle in the file store, free of erased records.

A bundle is written for one revision of its release, and is used only if no erasure has raised
the revision meanwhile. Otherwise it is thrown away and written again.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from uuid import uuid4
from zipfile import BadZipFile

from django.core.files import File
from django.core.files.storage import default_storage

from curation.erasure.services import before_download
from curation.models import Record
from exports.models import Release
from exports.releases.scratch import nameless_file
from exports.releases.writing.bundle import Bundle, Draft, pack
from pairveil.core.errors import Conflict, UserError
from pairveil.core.jobs.attempt import Report
from pairveil.core.storage import needs_files, stored_files

Writer = Callable[[Release, Draft], None]
MAX_TRIES = 10
BUSY = "Records keep being erased from this dataset. Try again when that has ended."


def no_progress(stage: str, done: int, total: int) -> None:
    """For a caller that shows no progress."""


def save(release: Release, write: Writer, report: Report = no_progress) -> None:
    """Have `write` fill a draft, and store it, unless the release is already current."""
    for _ in range(MAX_TRIES):
        _reload(release)
        if release.is_current:
            return
        revision = release.revision
        try:
            _store(release, write, report)
        except (OSError, UserError):
            # An erasure, or another writer, may have taken a file away from under this one.
            _reload(release)
            if release.revision == revision and not release.is_current:
                raise
        finally:
            sweep(release.dataset_id, release.pk)
    raise Conflict(BUSY)


def scrub(release: Release) -> None:
    """Take the erased records out of a release that is ready."""
    save(release, _without_erased)


@contextmanager
def opened(release: Release) -> Iterator[Bundle]:
    """The release's files. What was erased is never handed out, even if its scrub was cut off."""
    if not release.is_ready:
        raise Conflict(f"The release {release.name} is not finished.")
    before_download(release.dataset, lambda: scrub(release))
    with closing(_open(release)) as bundle:
        yield bundle


def _reload(release: Release) -> None:
    try:
        release.refresh_from_db(
            fields=["bundle", "summary", "record_ids", "revision", "bundle_revision"]
        )
    except Release.DoesNotExist:
        raise Conflict(f"The release {release.name} was deleted meanwhile.") from None


@needs_files
def _bundles() -> Iterable[str]:
    return Release.objects.ready().values_list("bundle", flat=True)


def sweep(dataset_id: int, release_id: int) -> None:
    """Delete the bundles that can no longer be used, such as those of a killed process."""
    folder = f"releases/{dataset_id}/{release_id}/"
    # Listed before the row is read, so that a newer writer's file is never among them.
    names = list(stored_files(folder))
    release = Release.objects.filter(pk=release_id).first()
    for name in names:
        if release and name == release.bundle:
            continue
        if not release or release.is_current or not name.startswith(f"{folder}{release.revision}-"):
            default_storage.delete(name)


def sweep_dataset(dataset_id: int) -> None:
    ids = {name.split("/")[2] for name in stored_files(f"releases/{dataset_id}/")}
    for id in filter(str.isdecimal, ids):
        sweep(dataset_id, int(id))


def _store(release: Release, write: Writer, report: Report) -> None:
    revision = release.revision
    name = f"releases/{release.dataset_id}/{release.pk}/{revision}-{uuid4().hex}.zip"
    awaited = Release.objects.filter(pk=release.pk, revision=revision).exclude(
        bundle_revision=revision
    )
    with nameless_file() as lines, nameless_file() as table, nameless_file() as bundle:
        draft = Draft(lines)
        write(release, draft)
        total = len(draft.record_ids)
        summary = pack(draft, bundle, table, lambda done: report("Writing files", done, total))
        report("Writing files", total, total)
        if awaited.exists():
            awaited.update(
                bundle=default_storage.save(name, File(bundle)),
                bundle_revision=revision,
                summary=summary,
                record_ids=draft.record_ids,
            )


def _without_erased(release: Release, draft: Draft) -> None:
    alive = set(Record.objects.filter(dataset_id=release.dataset_id).values_list("pk", flat=True))
    with closing(_open(release)) as bundle:
        draft.manifest = dict(bundle.manifest)
        draft.images = draft.manifest.pop("files")
        draft.splits = bundle.splits()
        for record_id, text in zip(release.record_ids, bundle.lines(), strict=True):
            if record_id in alive:
                draft.lines.write(text)
                draft.record_ids.append(record_id)
                continue
            draft.manifest["counts"]["erased"] += 1
            for sides in draft.splits.values():
                sides.pop(json.loads(text)["id"], None)


def _open(release: Release) -> Bundle:
    try:
        return Bundle(default_storage.open(release.bundle))
    except (FileNotFoundError, BadZipFile):
        raise UserError(
            f"The files of the release {release.name} are missing or damaged. Restore them from "
            "a backup, or delete the release and export again."
        ) from None
