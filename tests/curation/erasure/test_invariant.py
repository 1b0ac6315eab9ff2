"""A seeded state machine. Whatever is done in whatever order, and wherever a process is killed:

- once no erasure is owed, no file holds anything that was erased;
- no release or backup that is handed out holds it, even while an erasure is owed;
- no record exists twice, and none has lost its image.
"""

import itertools
import os
import random
import signal
import sys
import traceback
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from annotations.labelling import save_review
from curation import identity
from curation.images import files
from curation.importing import importer
from curation.importing.services import Options
from curation.importing.uploads import start_upload
from curation.models import ImportBatch, OwedErasure, Record
from pairveil.core.data_folder import read_keys
from pairveil.core.jobs import dispatch
from pairveil.core.jobs.models import Job
from pairveil.core.storage import missing_files, stored_files
from tests import factories
from tests.curation.erasure.traces import files_holding
from tests.curation.importing.samples import jsonl, write, zipped

ROUNDS, PHOTOS, AUTHORS = 5, 30, 10
FILE_EVENTS = ("os.rename", "os.remove", "tempfile.mkstemp")


@dataclass
class Photo:
    caption: str
    author: str
    stripped: bytes
    seen_as: set[bytes] = field(default_factory=set)

    @property
    def original(self):
        return self.stripped[:2] + b"\xff\xfe\x00\x06note" + self.stripped[2:]

    @property
    def needles(self):
        return [self.caption.encode(), self.stripped[2:], *self.seen_as]


def in_a_process_killed_at(moment, action):
    """Kill it before that query or change to a file. Say whether it came that far."""
    connection.close()
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL), "its traceback is in the captured output"
        return status != 0
    moments = itertools.count()

    def pass_or_die():
        if next(moments) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.addaudithook(lambda event, _: event in FILE_EVENTS and pass_or_die())
        with connection.execute_wrapper(lambda run, *query: pass_or_die() or run(*query)):
            action()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


class Lab:
    def __init__(self, seed, dataset, admin, cli, home, folder):
        self.dice, self.dataset, self.admin, self.cli = random.Random(seed), dataset, admin, cli
        self.home, self.folders = home, (folder / str(number) for number in itertools.count())
        self.photos = [
            Photo(f"zq{n}marker", f"made_up_{n % AUTHORS}", factories.jpeg(n, (400, 300)))
            for n in range(PHOTOS)
        ]
        # Of the erased, those that were records are known without their author's name too.
        self.erased, self.were_records, self.happened = [], [], Counter()

    def run(self, name, moments, action):
        """Half of all actions are cut off, at one of about as many moments as they have."""
        if self.dice.random() < 0.5:
            action()
        elif in_a_process_killed_at(self.dice.randrange(moments), action):
            name = f"killed {name}"
        self.happened[name] += 1
        print(name)

    def packed(self, photos):
        top, inside, stem = (self.dice.choice(["", "a/", "b/c/"]) for _ in range(3))
        paths = [f"{inside}{len(stem)}-{self.photos.index(each)}.jpg" for each in photos]
        rows = [
            {"file": path, "caption": each.caption, "author": each.author}
            for path, each in zip(paths, photos, strict=True)
        ]
        table = "".join(",".join(row) + "\n" for row in [rows[0], *map(dict.values, rows)])
        name, text = self.dice.choice([("captions.csv", table), ("metadata.jsonl", jsonl(rows))])
        return zipped(
            {top + path: each.original for path, each in zip(paths, photos, strict=True)}
            | {top + name: text}
            | self.dice.choice([{}, {"README": "Hello"}])
        )

    def import_repacked(self):
        folder = next(self.folders)
        path = write(folder / f"{folder.name}.zip", self.packed(self.dice.sample(self.photos, 8)))
        self.run("import", 70, lambda: self.cli("import", path))

    def import_stripped_copies(self):
        if self.were_records:
            copies = {f"{n}.jpg": each.stripped for n, each in enumerate(self.were_records)}
            path = write(next(self.folders) / "copies.zip", zipped(copies))
            self.run("import", 10, lambda: self.cli("import", path, "--source", "Copies"))

    def upload(self):
        # Until its job has read it, an upload rightly holds whatever was sent.
        photos = self.dice.sample([each for each in self.photos if each not in self.erased], 2)
        sent = [SimpleUploadedFile("sent.zip", self.packed(photos))]
        self.run("upload", 16, lambda: start_upload(self.dataset, sent, Options(), self.admin))

    def review(self):
        for record in self.dataset.records.filter(review=None):
            label = factories.INTERESTS | {"note": f"It says {record.caption}"}
            save_review(record, self.admin, factories.review_body(interests=label))
            self.photo_of(record).seen_as.add(files.rendition(record.image, "thumb"))

    def erase(self):
        records = list(self.dataset.records.select_related("source", "image").order_by("pk"))
        if records and self.dice.random() < 0.7:
            record = self.dice.choice(records)
            named = [record.external_id, "--source", record.source.name]
            arguments = self.dice.choice([named, ["--image", record.image.sha256]])
            doomed, status = [self.photo_of(record)], 0
            tombstone = identity.record_tombstone(record.source.name, record.external_id)
        else:
            author = self.dice.choice([each for each in self.photos if each not in self.erased])
            arguments = ["--author", author.author]
            doomed = [each for each in self.photos if each.author == author.author]
            status = int(not any(self.photo_of(each) in doomed for each in records))
            tombstone = identity.author_tombstone(identity.author_hash(author.author))
        debts = OwedErasure.objects.count()
        self.run("erase", 130, lambda: self.cli("erase", *arguments, "--yes", status=status))
        done = self.dataset.tombstones.filter(digest=tombstone).exists()
        if done or OwedErasure.objects.count() > debts:
            self.erased += doomed
            self.were_records += [each for each in map(self.photo_of, records) if each in doomed]

    def export(self):
        going = [each.caption for each in self.erased]
        if self.dataset.records.exclude(review=None).exclude(caption__in=going).exists():
            name, out = self.dice.choice(["v1", "v2", "v3"]), next(self.folders)
            self.run("export", 70, lambda: self.cli("export", name, "--out", out))
            assert not files_holding(out, *self.needles())

    def back_up(self):
        path = next(self.folders) / "site.zip"
        self.run("backup", 130, lambda: self.cli("backup", path))
        assert not files_holding(path.parent, *self.needles())
        if path.exists():
            with zipfile.ZipFile(path) as backup:
                images = {name for name in backup.namelist() if name.startswith("files/images/")}
            assert images == {f"files/{image.path}" for image in self.dataset.images.all()}

    def work(self):
        self.run("work", 100, self.work_after_a_while)

    def work_after_a_while(self):
        long_ago = timezone.now().replace(year=2000, day=1)
        Job.objects.filter(key__contains="@").delete()
        Job.objects.update(lease_until=long_ago, run_after=long_ago, failures=0)
        ImportBatch.objects.update(started_at=long_ago)
        self.dataset.uploads.update(created_at=long_ago)
        dispatch.sweep(["default"])
        factories.run_jobs()

    def photo_of(self, record):
        return next(each for each in self.photos if each.caption == record.caption)

    def needles(self):
        return [needle for photo in self.erased for needle in photo.needles]

    def check(self):
        assert set(Counter(self.dataset.records.values_list("image", flat=True)).values()) <= {1}
        assert not missing_files()
        if OwedErasure.objects.exists():
            self.happened["owed"] += 1
            return
        needles = self.needles()
        assert not files_holding(self.home, *needles)
        if connection.vendor == "sqlite":
            assert not files_holding(Path(connection.settings_dict["NAME"]).parent, *needles)
        else:
            rows = str([list(table._base_manager.values()) for table in apps.get_models()])
            assert not any(photo.caption in rows for photo in self.erased)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills forked processes")
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("seed", range(int(os.environ.get("ERASURE_SEEDS", 3))))
def test_nothing_erased_remains_in_any_file(seed, dataset, cli, home, tmp_path, monkeypatch):
    monkeypatch.setattr(importer, "BATCH_ROWS", 5)
    read_keys(home)
    lab = Lab(seed, dataset, factories.person(dataset, "ada", "admin"), cli, home, tmp_path)
    steps = [lab.import_repacked, lab.erase] * 2 + [lab.import_stripped_copies, lab.upload]
    steps += [lab.review, lab.export, lab.back_up, lab.work]
    for step in lab.dice.sample(steps * ROUNDS, len(steps) * ROUNDS):
        step()
        lab.check()

    lab.work_after_a_while()
    assert not OwedErasure.objects.exists()
    lab.check()
    accounted = {name for image in dataset.images.all() for name in files.names(image)}
    assert {*stored_files("images/"), *stored_files("uploads/")} <= accounted
    assert lab.erased and any(name.startswith("killed") for name in lab.happened), lab.happened
    for record in Record.objects.all():
        assert files_holding(home, lab.photo_of(record).stripped), "the search finds what is there"
