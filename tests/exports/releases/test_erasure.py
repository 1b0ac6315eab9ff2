"""Erasure reaches the releases that the site keeps, whenever it comes."""

import signal
import subprocess
import sys
import threading

import pandas
import pytest
from django.db import connection

from annotations.labelling import save_review
from curation import hooks
from curation.erasure.services import erase_records
from exports.models import Release
from exports.releases import folders, freezing, services, store
from exports.releases.options import Options
from pairveil.core.storage import PrivateFolder
from tests import factories
from tests.exports.conftest import Folder
from tests.factories import INTERESTS, reviewed

MARKER = "Zq7marker"


@pytest.fixture
def marked(dataset, cast):
    for number in range(9):
        reviewed(dataset, cast.annotator, private=number < 4)
    labels = {"interests": INTERESTS | {"value": MARKER}}
    return reviewed(dataset, cast.annotator, labels, caption=MARKER, private=True)


def traces(home):
    return [
        path for path in home.rglob("*") if path.is_file() and MARKER.encode() in path.read_bytes()
    ]


def once(action):
    waiting = [action]
    return lambda: waiting and waiting.pop()()


def in_another_connection(action):
    def run():
        try:
            action()
        finally:
            connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    thread.join(30)
    assert not thread.is_alive(), "the export held it up"


@pytest.mark.parametrize("profile", ["internal", "public"])
def test_a_kept_release_loses_the_record_and_still_verifies(dataset, marked, export, home, profile):
    before = export("v1", "--profile", profile)
    gone = before.line(marked)["id"]
    assert traces(home)
    erase_records(dataset, [marked.pk])
    assert not traces(home)

    after = export("v1")
    assert after.lines == [line for line in before.lines if line["id"] != gone]
    assert (after.manifest["counts"]["records"], after.manifest["counts"]["erased"]) == (9, 1)
    for split in ("seed-0", "seed-1", "privlex"):
        assert after.sides(split) == {k: v for k, v in before.sides(split).items() if k != gone}
    assert len(pandas.read_parquet(after.path / "dataset.parquet")) == 9
    assert marked.image.sha256 not in str(after.manifest)
    assert "erased since it was frozen: 1" in (after.path / "README.md").read_text()

    erase_records(dataset, dataset.records.values_list("pk", flat=True))
    assert export("v1").manifest["counts"]["erased"] == 10


def test_a_release_without_the_record_is_untouched(dataset, cast, export):
    kept = reviewed(dataset, cast.annotator)
    before = export("v1")
    erase_records(dataset, [reviewed(dataset, cast.annotator, image=kept.image).pk])
    assert export("v1").files() == before.files()
    assert Release.objects.get().revision == 0


def test_a_scrub_that_was_cut_off_is_done_before_anything_is_handed_out(
    dataset, marked, export, home, monkeypatch
):
    export("v1")
    monkeypatch.setattr(hooks, "after_erase", [])
    erase_records(dataset, [marked.pk])
    assert not traces(export("v1").path) + traces(home)


@pytest.mark.parametrize("moment", ["Splitting", "Writing files", "saving", "Copying files"])
def test_an_erasure_during_an_export_leaves_nothing(
    dataset, marked, home, tmp_path, monkeypatch, moment
):
    erase, save = once(lambda: erase_records(dataset, [marked.pk])), PrivateFolder.save

    def report(stage, done=0, total=0):
        if stage == moment:
            erase()

    monkeypatch.setattr(PrivateFolder, "save", lambda *file: report("saving") or save(*file))
    release = services.export_now(dataset, "v1", Options(), report=report)
    folders.copy_release(release, tmp_path / "out", report)
    assert len(Folder(tmp_path / "out").lines) == 9
    assert not traces(home) + traces(tmp_path)


def test_an_erasure_clears_what_a_killed_export_left(dataset, marked, home):
    release = services.export_now(dataset, "v1", Options())
    bundle = home / "files" / release.bundle
    bundle.with_name("0-killed.zip.x.part").write_text(MARKER)
    (home / "scratch" / "release-killed").mkdir()
    (home / "scratch" / "release-killed" / "dataset.jsonl").write_text(MARKER)
    erase_records(dataset, [marked.pk])
    assert not traces(home)


def test_a_damaged_release_does_not_stop_an_erasure(dataset, marked, home):
    release = services.export_now(dataset, "v1", Options())
    (home / "files" / release.bundle).write_text(MARKER)
    assert erase_records(dataset, [marked.pk]).complete
    assert not traces(home)
    assert not Release.objects.ready()


@pytest.mark.django_db(transaction=True)
def test_a_release_is_a_snapshot_and_holds_up_no_reviewer(dataset, cast, monkeypatch, tmp_path):
    record, choose = reviewed(dataset, cast.annotator), freezing.choose
    body = factories.review_body(interests=INTERESTS | {"value": "Changed meanwhile"})

    def choose_then_review(*arguments):
        chosen = choose(*arguments)
        in_another_connection(lambda: save_review(record, cast.admin, body))
        return chosen

    monkeypatch.setattr(freezing, "choose", choose_then_review)
    with store.opened(services.export_now(dataset, "v1", Options())) as bundle:
        assert b"Houseplants" in next(bundle.lines())
    assert record.labels.get().value == "Changed meanwhile"


KILLED_AT = """
import os, signal, sys
from modeling.progress import Progress
from pairveil.cli import main

def report(self, stage, done, total):
    if stage == sys.argv[1] and done:
        os.kill(os.getpid(), signal.SIGKILL)

Progress.report = report
main(sys.argv[2:])
"""


def test_a_killed_export_leaves_no_folder_and_can_be_run_again(site, tmp_path):
    (tmp_path / "1.jpg").write_bytes(factories.jpeg())
    (tmp_path / "labels.csv").write_text("photoid,privacy\n1,1\n")
    site.run("import", tmp_path / "labels.csv", "--images", tmp_path)
    out = tmp_path / "out" / "v1"
    for stage in ("Writing files", "Copying files"):
        command = [sys.executable, "-c", KILLED_AT, stage, "export", "v1", "--out", out]
        assert subprocess.run(command, env=site.env, check=False).returncode == -signal.SIGKILL
        assert not out.parent.exists()
    assert site.run("export", "v1", "--out", out)["counts"]["private"] == 1
    assert not list((site.home / "scratch").glob("release-*"))
