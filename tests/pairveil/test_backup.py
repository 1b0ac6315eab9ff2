import json
import threading
import zipfile

import pytest
from django.db import connection

from curation.erasure.services import erase_records
from pairveil.operations import backup
from tests import factories
from tests.furnished import furnish
from tests.servers import Postgres
from tests.site import Site


def entries(path):
    """What must come through whole. A backup notes itself in the access log."""
    with zipfile.ZipFile(path) as archive:
        found = {name: archive.read(name) for name in archive.namelist()}
    del found["backup.json"], found["database/accounts.accessevent.jsonl"]
    for name in found:
        if name.startswith("database/"):
            found[name] = [json.loads(line) for line in found[name].splitlines()]
    return found


@pytest.fixture
def saved(cli, dataset, cast, keys, tmp_path):
    furnish(dataset, cast, "Zoë’s 🪴")
    cli("backup", tmp_path / "site.zip")
    return tmp_path / "site.zip"


@pytest.fixture
def keys(settings, home):
    keys = {"format_version": 1, "secret": settings.SECRET_KEY, "author": settings.AUTHOR_KEY}
    (home / "keys.json").write_text(json.dumps(keys))


@pytest.mark.services
def test_a_site_moves_to_postgresql_and_back_unchanged(saved, tmp_path):
    with Postgres() as server, Site(tmp_path / "team", server.url) as team:
        team.run("restore", saved)
        team.run("backup", tmp_path / "team.zip")
        # New rows must not collide with the restored ids.
        assert team.run("user", "add", "kim", "--role", "admin")["token"]
    with Site(tmp_path / "laptop", postgres="") as laptop:
        laptop.run("restore", tmp_path / "team.zip")
        laptop.run("backup", tmp_path / "laptop.zip")
    assert entries(saved) == entries(tmp_path / "team.zip") == entries(tmp_path / "laptop.zip")
    assert len(entries(saved)["database/curation.record.jsonl"]) == 1 + 8


def test_nothing_is_ever_replaced(cli, saved):
    assert "already exists" in cli("backup", saved, status=1)["error"]
    assert "already has people" in cli("restore", saved, status=1)["error"]
    assert saved.stat().st_mode & 0o077 == 0


def test_a_damaged_or_later_backup_leaves_the_site_empty(saved, site, tmp_path):
    content = saved.read_bytes()
    image = content.index(b"JFIF")
    (tmp_path / "flipped.zip").write_bytes(content[:image] + b"?" + content[image + 1 :])
    with zipfile.ZipFile(tmp_path / "later.zip", "w") as later:
        later.writestr("backup.json", json.dumps({"format_version": backup.FORMAT_VERSION + 1}))

    assert "damaged" in site.run("restore", tmp_path / "flipped.zip", status=1)["error"]
    assert "Upgrade" in site.run("restore", tmp_path / "later.zip", status=1)["error"]
    assert not (site.home / "files").exists()


def meanwhile(stage, action, at=0):
    """A progress callback that has another connection do something, once."""
    pending = [action]

    def elsewhere():
        pending.pop()()
        connection.close()

    def report(name, done, total):
        if pending and name == stage and done >= at:
            thread = threading.Thread(target=elsewhere)
            thread.start()
            thread.join()

    return report


@pytest.mark.django_db(transaction=True)
def test_work_during_a_backup_goes_on_and_is_left_out_whole(dataset, cast, keys, tmp_path):
    factories.reviewed(dataset, cast.annotator)
    report = meanwhile("Copying the database", lambda: factories.reviewed(dataset, cast.admin), 2)
    rows = backup.write_backup(tmp_path / "site.zip", report)["rows"]
    assert dataset.records.count() == 2
    assert rows["curation.record"] == rows["annotations.label"] == 1


@pytest.mark.django_db(transaction=True)
def test_a_record_erased_during_a_backup_is_not_in_it(dataset, keys, tmp_path):
    factories.record(dataset)
    withdrawn = factories.record(dataset, caption="withdrawn")
    report = meanwhile("Copying files", lambda: erase_records(dataset, [withdrawn.pk]))
    backup.write_backup(tmp_path / "site.zip", report)
    assert "withdrawn" not in str(entries(tmp_path / "site.zip"))
