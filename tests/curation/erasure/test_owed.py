"""An erasure that cannot be completed says so, holds things back, and never gives up."""

import errno
import io
import os
import zipfile
from contextlib import contextmanager

import pytest
from django.db import OperationalError
from django.utils import timezone

from curation import hooks
from curation.erasure import database, deleting, services
from curation.models import OwedErasure, Record
from exports.releases.options import Options
from exports.releases.services import export_now
from pairveil.core.jobs import dispatch
from pairveil.core.jobs.models import Job
from pairveil.core.storage import PrivateFolder
from pairveil.site.operations import doctor
from tests import factories
from tests.curation.erasure.traces import files_holding

MARKER = "zq7marker"
CALLS = "/api/v1/datasets/main/"


@pytest.fixture
def marked(dataset, cast):
    factories.reviewed(dataset, cast.annotator)
    record = factories.reviewed(dataset, cast.annotator, external_id="gone", caption=MARKER)
    export_now(dataset, "v1", Options())
    return record


@contextmanager
def failing(owner, name, error):
    def fail(*_):
        raise error

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, fail)
        yield


def full_disk():
    return failing(PrivateFolder, "_save", OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)))


def full_database(owner, name):
    return failing(owner, name, OperationalError("database or disk is full"))


def work():
    """What a worker does when the next try is due."""
    Job.objects.update(run_after=timezone.now())
    dispatch.sweep(["default"])
    factories.run_jobs()


def test_it_waits_for_room_however_long_that_takes(marked, cli, home):
    with full_disk():
        result = cli("erase", "gone", "--yes", status=1)
        assert (result["erased"], result["complete"]) == (1, False)
        for _ in range(25):
            work()
        assert Job.objects.get(kind=services.FINISH).stage == "No space left on device."
        assert files_holding(home, MARKER.encode())
    work()
    assert not OwedErasure.objects.exists() and not files_holding(home, MARKER.encode())


@pytest.mark.parametrize("state", ["failed", "cancelled"])
def test_it_outlives_its_job(marked, cli, home, state):
    with full_disk():
        cli("erase", "gone", "--yes", status=1)
    Job.objects.update(state=state, failures=20)
    work()
    assert not OwedErasure.objects.exists() and not files_holding(home, MARKER.encode())


def test_a_worker_starts_no_job_for_it_while_nothing_is_owed(dataset):
    work()
    assert not Job.objects.filter(kind__contains="erasure").exists()


def test_it_shows_everywhere_until_it_is_done(marked, cast, cli, pages, api, tmp_path, monkeypatch):
    monkeypatch.setattr(doctor, "_training", lambda: "It would start torch.")

    def shown():
        (finding,) = (each for each in doctor.examine() if each.name == "erasure")
        body = {"source_ids": ["gone"], "dry_run": True}
        return [
            "database or disk is full" in pages(cast.admin).get("/d/main/").text.lower(),
            "not complete" in pages(cast.admin).get("/d/main/erase/").text,
            finding.status == "problem" and "erase --finish" in finding.message,
            not cli("erase", "gone", "--dry-run")["complete"],
            not api(cast.admin).post(f"{CALLS}erasures", body).json()["complete"],
        ]

    with full_database(database, "purge_deleted_rows"):
        reply = api(cast.admin).post(f"{CALLS}erasures", {"source_ids": ["gone"]}).json()
        assert (reply["erased"], reply["complete"]) == (1, False) and all(shown())
        assert "erasure" in cli("backup", tmp_path / "site.zip", status=1)["error"]
        assert not list(tmp_path.iterdir())
        cli("erase", "--finish", status=1)
    assert cli("erase", "--finish")["complete"] and not any(shown())


@pytest.mark.parametrize("obstacle", [full_disk, lambda: full_database(deleting, "delete_batch")])
def test_a_download_is_held_back_while_it_would_carry_the_record(
    marked, cast, cli, api, tmp_path, obstacle
):
    with obstacle():
        cli("erase", "gone", "--yes", status=1)
        refusal = api(cast.admin).get(f"{CALLS}releases/v1/download")
        assert (refusal.status_code, refusal.json()["errors"][0]["code"]) == (409, "erasing")
        cli("export", "v1", "--out", tmp_path / "v1", status=1)
        assert not list(tmp_path.iterdir())
    download = b"".join(api(cast.admin).get(f"{CALLS}releases/v1/download").streaming_content)
    lines = zipfile.ZipFile(io.BytesIO(download)).read("dataset.jsonl").decode().splitlines()
    assert len(lines) == 1 and MARKER not in lines[0]


def test_a_step_that_fails_quotes_no_record_and_stops_no_other(marked, cli, home, monkeypatch):
    monkeypatch.setattr(hooks, "after_erase", [lambda _: {}[MARKER], *hooks.after_erase])
    owed = cli("erase", "gone", "--yes", status=1)["owed"]
    assert "KeyError" in owed and MARKER not in owed
    assert not files_holding(home, MARKER.encode())


def test_a_job_completes_an_erasure_that_was_killed_between_batches(dataset, monkeypatch, home):
    records = [factories.record(dataset) for _ in range(5)]
    delete_batch = deleting.delete_batch

    def delete_and_die(dataset):
        delete_batch(dataset)
        raise SystemExit

    monkeypatch.setattr(deleting, "BATCH", 2)
    with monkeypatch.context() as killed, pytest.raises(SystemExit):
        killed.setattr(deleting, "delete_batch", delete_and_die)
        services.erase_records(dataset, [each.pk for each in records])
    assert Record.objects.count() == 3

    factories.run_jobs()
    assert not Record.objects.exists() and not list(home.rglob("*.jpg"))
    assert not OwedErasure.objects.exists()
