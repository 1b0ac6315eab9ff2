import errno
import json
import threading
import zipfile
from unittest.mock import Mock
from urllib.request import urlopen

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from annotations.llm.prompting import save_prompt
from audits.models import Item
from curation.erasure.services import erase_records, finish
from exports.releases.options import Options
from exports.releases.services import delete_release, export_now
from modeling.files import write_json
from pairveil.core.errors import UserError
from pairveil.core.storage import stored_files
from pairveil.site.operations import backup
from tests import factories
from tests.populated import populate
from tests.servers import Postgres, fill, small_disk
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
    item = Item.objects.get(pk=populate(dataset, cast, "Zoë’s 🪴")["item_id"])
    item.skipped_by.add(cast.admin)
    dataset.tasks.first().barred.add(cast.annotator)
    cli("backup", tmp_path / "site.zip")
    return tmp_path / "site.zip"


@pytest.fixture
def keys(settings, home):
    keys = {"format_version": 1, "secret": settings.SECRET_KEY, "author": settings.AUTHOR_KEY}
    write_json(home / "keys.json", keys)


@pytest.mark.services
def test_a_site_moves_to_postgresql_and_back_unchanged(saved, tmp_path):
    with Postgres() as server, Site(tmp_path / "team", server.url) as team:
        team.run("restore", saved)
        team.run("backup", tmp_path / "team.zip")
        # New rows must not collide with the restored ids.
        assert team.run("user", "add", "kim", "--role", "admin")["token"]
    with Site(team.home, postgres="") as forgetful:
        # A second database in that folder would sweep the team's images away.
        assert "Set DATABASE_URL" in forgetful.run("erase", "a.jpg", "-y", status=1)["error"]
    with Site(tmp_path / "laptop", postgres="") as laptop:
        laptop.run("restore", tmp_path / "team.zip")
        laptop.run("backup", tmp_path / "laptop.zip")
    assert entries(saved) == entries(tmp_path / "team.zip") == entries(tmp_path / "laptop.zip")
    counts = {"curation.record": 9, "audits.item_writers": 3}
    counts |= {"audits.item_skipped_by": 1, "annotations.task_barred": 3}
    for table, count in counts.items():
        assert len(entries(saved)[f"database/{table}.jsonl"]) == 1 + count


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


def files_in(path):
    return {name.removeprefix("files/") for name in entries(path) if name.startswith("files/")}


@pytest.fixture
def releases(transactional_db, dataset, cast, keys):
    for _ in range(4):
        factories.reviewed(dataset, cast.annotator)
    return [export_now(dataset, name, Options(), cast.admin) for name in ("v1", "v2")]


def test_a_backup_that_starts_during_an_erasure_has_every_bundle(
    releases, dataset, monkeypatch, tmp_path
):
    # The rows and tombstones are written, and the releases are yet to be scrubbed.
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("exports.releases.store.scrub", Mock(side_effect=KeyboardInterrupt))
        erase_records(dataset, [dataset.records.first().pk])
    report = meanwhile("Copying files", lambda: finish(dataset))
    backup.write_backup(tmp_path / "site.zip", report)

    rows = entries(tmp_path / "site.zip")["database/exports.release.jsonl"]
    bundles = {row[rows[0].index("bundle")] for row in rows[1:]}
    assert bundles == set(dataset.releases.values_list("bundle", flat=True))
    assert bundles <= files_in(tmp_path / "site.zip")


def test_a_release_deleted_during_a_backup_is_left_out_whole(releases, cast, tmp_path):
    report = meanwhile("Copying the database", lambda: delete_release(releases[0], cast.admin), 1)
    manifest = backup.write_backup(tmp_path / "site.zip", report)
    assert (manifest["rows"]["exports.release"], manifest["missing"]) == (1, [])
    assert files_in(tmp_path / "site.zip") == set(stored_files())


def test_an_erasure_that_cannot_finish_holds_back_a_backup(dataset, keys, monkeypatch, tmp_path):
    full = Mock(side_effect=OSError(errno.ENOSPC, "No space left"))
    monkeypatch.setattr("curation.erasure.database.purge_deleted_rows", full)
    erase_records(dataset, [factories.record(dataset).pk])
    with pytest.raises(UserError, match="No space left"):
        backup.write_backup(tmp_path / "site.zip", Mock())
    assert not list(tmp_path.iterdir())


def test_every_file_is_saved_but_the_strays(cli, dataset, cast, keys, tmp_path):
    populate(dataset, cast)
    save_prompt(dataset, "privacy", "Our own prompt", cast.admin)
    accounted = set(stored_files())
    default_storage.save(f"images/{dataset.pk}/00/{'0' * 64}.jpg", ContentFile(b"stray"))
    dataset.import_batches.create()
    # Restored, that row would start a sweep by itself.
    assert "curation.importbatch" not in cli("backup", tmp_path / "site.zip")["rows"]
    assert files_in(tmp_path / "site.zip") == accounted


def test_a_lost_file_fails_the_backup_and_the_restore(cli, dataset, keys, site, tmp_path):
    lost = factories.record(dataset).image.path
    factories.record(dataset)
    default_storage.delete(lost)
    target = tmp_path / "backups/site.zip"
    assert lost in cli("backup", target, status=1)["error"]
    assert not list(target.parent.iterdir())

    assert cli("backup", target, "--allow-missing")["missing"] == [lost]
    restored = site.run("restore", target, status=1)
    assert (restored["missing"], restored["rows"]["curation.record"]) == ([lost], 2)


@pytest.mark.services
def test_a_site_whose_disk_is_full_is_backed_up_to_another(tmp_path):
    with small_disk(tmp_path / "home", "4m") as home, Site(home, postgres="") as site:
        # A server that has asked the database once keeps its log files open.
        urlopen(site.serve()["url"] + "/readyz").close()
        fill(home)
        done = site.command("backup", tmp_path / "site.zip")
    assert done.returncode == 0 and "access log" in done.stderr, done.stderr
    assert len(entries(tmp_path / "site.zip")["database/accounts.user.jsonl"]) == 1 + 1
