import json

import pytest

from tests.factories import reviewed
from tests.site import Site


@pytest.fixture
def folder(dataset, cast, export):
    for number in range(10):
        reviewed(dataset, cast.annotator, author=f"one_of_{number // 2}", private=number < 5)
    return export("v1")


@pytest.fixture
def faults(folder, cli):
    return lambda: {
        (f["kind"], f["where"]) for f in cli("verify", folder.path, status=1)["problems"]
    }


def append(path, text):
    path.write_text(path.read_text() + text)


def test_changed_missing_and_extra_files(folder, faults):
    first, second, *_ = (name for name in folder.files() if name.startswith("images/"))
    (folder.path / first).write_bytes(b"another picture")
    (folder.path / second).unlink()
    (folder.path / "splits" / ".notes").touch()
    (folder.path / "link").symlink_to(folder.path / "images")
    assert faults() == {
        ("changed", first),
        ("missing", second),
        ("extra", "splits/.notes"),
        ("extra", "link"),
    }


@pytest.mark.parametrize("split", ["seed-1", "privlex"])
def test_an_author_on_both_sides_is_a_leak_even_with_good_checksums(folder, faults, split):
    validation = folder.path / "splits" / split / "validation.txt"
    moved, *rest = validation.read_text().splitlines(keepends=True)
    validation.write_text("".join(rest))
    append(validation.with_name("train.txt"), moved)
    folder.sign_again()
    assert faults() == {("leak", f"splits/{split}")}


def test_a_record_on_both_sides(folder, faults):
    train = folder.path / "splits/seed-0/train.txt"
    append(train.with_name("validation.txt"), train.read_text().split()[0])
    folder.sign_again()
    assert faults() == {("leak", "splits/seed-0/validation.txt")}


def test_an_image_on_both_sides_is_found_whatever_the_groups_say(folder, faults):
    lines = folder.lines
    by_side = {folder.sides()[line["id"]]: line["datapoint"] for line in lines}
    by_side["train"]["image_sha256"] = by_side["validation"]["image_sha256"]
    (folder.path / "dataset.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    folder.sign_again()
    assert ("leak", "splits/seed-0") in faults()


def test_splits_and_counts_must_agree_with_the_records(folder, faults):
    append(folder.path / "splits/seed-0/train.txt", "no-such-record\n")
    (folder.path / "splits/seed-2/validation.txt").write_text("")
    append(folder.path / "dataset.jsonl", json.dumps(folder.lines[0]) + "\n[]\n{\n")
    folder.sign_again()
    places = ("splits/seed-0", "splits/seed-2", "manifest.json")
    lines = (f"dataset.jsonl, line {number}" for number in (11, 12, 13))
    assert faults() == {("invalid", where) for where in (*places, *lines)}


@pytest.mark.parametrize(
    ("change", "advice"),
    [({"files": []}, "damaged"), ({"seeds": [[]]}, "damaged"), ({"format_version": 99}, "Upgrade")],
)
def test_a_manifest_that_cannot_be_used(folder, cli, change, advice):
    (folder.path / "manifest.json").write_text(json.dumps(folder.manifest | change))
    assert advice in cli("verify", folder.path, status=1)["error"]


def test_it_needs_no_database(folder, tmp_path):
    with Site(tmp_path / "site", postgres="") as site:
        (site.home / "pairveil.sqlite3").unlink()
        assert site.run("verify", folder.path)["ok"]
    assert not list(site.home.glob("*.sqlite3"))
