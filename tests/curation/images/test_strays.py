"""Files that no row accounts for are deleted, and a running import loses none of its own."""

import io
import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from curation.erasure.services import erase_records
from curation.images import files, strays
from curation.importing.importer import import_rows
from curation.importing.pictures import Pictures
from curation.importing.services import Options
from curation.importing.uploads import start_upload
from curation.models import ImportBatch, Upload
from curation.rows import Row
from pairveil.core.jobs import dispatch
from pairveil.core.jobs.models import Job
from pairveil.core.storage import PrivateFolder, missing_files, needed_files, stored_files
from tests import factories
from tests.curation.erasure.traces import files_holding
from tests.curation.importing.samples import files_under, stored
from tests.pairveil.core.test_bucket import bucket, server  # noqa: F401


@pytest.fixture(params=["folder", pytest.param("bucket", marks=pytest.mark.services)])
def store(request):
    if request.param == "bucket":
        request.getfixturevalue("bucket")


def row(id, first=lambda: None, author=""):
    return Row(id, "Lab", id, lambda: first() or factories.jpeg(id), author=author)


def kill_an_import(dataset, monkeypatch):
    with monkeypatch.context() as killed, pytest.raises(ZeroDivisionError):
        killed.setattr(Pictures, "end_batch", lambda _: None)
        import_rows(dataset, [row("a", author="fern"), row("b", lambda: 1 / 0)])
    assert len(list(stored_files())) == 1 and not stored("pk")


def work():
    dispatch.sweep(["default"])
    factories.run_jobs()


def test_erasing_an_author_takes_what_a_killed_import_stored(dataset, cli, monkeypatch, store):
    kill_an_import(dataset, monkeypatch)
    assert cli("erase", "--author", "fern", "--yes", status=1)["complete"]
    assert not list(stored_files())


def test_a_job_sweeps_once_an_import_has_been_gone_for_a_while(dataset, monkeypatch):
    kill_an_import(dataset, monkeypatch)
    work()
    assert list(stored_files())
    ImportBatch.objects.update(started_at=timezone.now() - strays.ABANDONED_AFTER)
    work()
    assert not list(stored_files()) and not ImportBatch.objects.exists()


def test_an_erasure_leaves_only_what_rows_account_for(dataset, store):
    kept, gone = (factories.image(dataset, size=(900, 700)) for _ in range(2))
    elsewhere = factories.image(factories.dataset("other"))
    factories.record(dataset, image=kept)
    for image in (kept, gone):
        files.rendition(image, "thumb")
    for name in (f"{kept.path}.x.part", f"images/{dataset.pk}/00/{'0' * 64}.png.thumb.jpg"):
        default_storage.save(name, ContentFile(b"left by a killed process"))
    erase_records(dataset, [factories.record(dataset, image=gone).pk])
    assert set(stored_files()) == {kept.path, f"{kept.path}.thumb.jpg", elsewhere.path}


def test_a_database_that_never_imported_deletes_no_file(dataset, cli):
    """As when DATABASE_URL is forgotten."""
    name = default_storage.save(f"images/{dataset.pk}/00/{'0' * 64}.jpg", ContentFile(b"theirs"))
    cli("erase", "--author", "fern", "--yes", status=1)
    work()
    assert default_storage.exists(name)


def test_a_running_import_stores_again_what_an_erasure_swept(dataset, cli, store):
    def erase():
        if not dataset.tombstones.exists():
            cli("erase", "--author", "fern", "--yes", status=1)
            assert not list(stored_files())

    outcome = import_rows(dataset, [row("a", author="fern"), row("b"), row("c", erase)])
    assert (outcome.erased, outcome.refused, stored("external_id")) == (1, [], ["b", "c"])
    assert set(stored_files()) == needed_files() and not ImportBatch.objects.exists()


def test_a_sweep_that_is_killed_halfway_still_warns_the_import(dataset, monkeypatch):
    delete = PrivateFolder.delete

    def sweep():
        with monkeypatch.context() as killed, pytest.raises(ZeroDivisionError):
            killed.setattr(PrivateFolder, "delete", lambda *file: delete(*file) or 1 / 0)
            strays.sweep(dataset)

    assert import_rows(dataset, [row("a"), row("b", sweep)]).created == 2
    assert not missing_files()


def test_a_sweep_may_take_a_draft_from_under_an_import(dataset, monkeypatch):
    replace, waiting = Path.replace, [lambda: strays.sweep(dataset)]
    monkeypatch.setattr(
        Path, "replace", lambda *two: (waiting and waiting.pop()()) or replace(*two)
    )
    assert import_rows(dataset, [row("a")]).created == 1
    assert not waiting and set(stored_files()) == needed_files()


def test_erasing_an_author_takes_an_upload_that_was_never_imported(dataset, cast, cli, home):
    start_upload(dataset, [SimpleUploadedFile("d.csv", b"by fern")], Options(), cast.admin)
    assert files_holding(home, b"by fern")
    cli("erase", "--author", "fern", "--yes", status=1)
    assert not files_holding(home, b"by fern")


def test_what_a_killed_upload_or_export_wrote_late_is_swept(dataset, cast, home):
    long_ago = timezone.now() - timedelta(days=1)
    late = Upload.objects.create(
        dataset=dataset, created_by=cast.admin, has_files=False, created_at=long_ago
    )
    release = dataset.releases.create(name="v1", revision=1)
    for name in (
        f"files/uploads/{late.pk}/0.x.part",
        f"scratch/upload-{late.pk}/1/Uploads/a.jpg",
        f"files/releases/{dataset.pk}/{release.pk}/0-overtaken.zip",
        "scratch/release-killed/dataset.jsonl",
    ):
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text("left")
    work()
    assert not files_under(home) and not Job.objects.exclude(state="done").exists()


def test_a_large_upload_never_has_a_name_in_the_temporary_folder(
    rf, settings, monkeypatch, tmp_path
):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 10
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    request = rf.post("/", {"file": io.BytesIO(b"a photograph" * 10_000)})
    assert request.FILES["file"].read() == b"a photograph" * 10_000
    assert not files_under(tmp_path)
    request.close()
