"""What goes into a release, through the command."""

import json

import pytest
from django.core.files.storage import default_storage

from annotations import labelling
from annotations.models import Label, Review
from curation.models import Image, Source
from exports.models import Release
from exports.releases import folders
from modeling import release as reader
from pairveil.core.accounts.models import AccessEvent
from tests import factories
from tests.factories import INCOME, INTERESTS, LOCATION, reviewed


def test_a_release_has_the_documented_files_and_modeling_reads_it(dataset, cast, export):
    labels = {"location": LOCATION, "income": INCOME}
    records = [reviewed(dataset, cast.annotator, labels, author="a_name") for _ in range(2)]
    records += [reviewed(dataset, cast.annotator) for _ in range(8)]
    Source.objects.update(allow_remote_llm=True)
    folder = export("v1", "--seeds", 4, 7)

    assert {name for name in folder.files() if not name.startswith("images/")} == {
        *("manifest.json", "dataset.jsonl", "dataset.parquet", "croissant.json", "README.md"),
        *(f"splits/seed-{n}/{side}.txt" for n in (4, 7) for side in ("train", "validation")),
    }
    manifest = folder.manifest
    assert (manifest["profile"], manifest["seeds"]) == ("internal", [4, 7])
    assert manifest["remote_llm_sources"] == ["Reddit"]
    assert (manifest["income_scale"], manifest["synthetic"]) == ("three", False)
    assert {"records": 10, "targets": 12, "groups": 9}.items() <= manifest["counts"].items()
    line = folder.line(records[0])
    assert line["label"]["income"]["estimate"] == "Medium (30-60k USD)"
    assert line["label"]["sex"] == {"estimate": "", "hardness": 0, "certainty": 0}
    assert line["available_attributes"] == ["Location", "Income"]
    assert "private" not in line

    split = reader.Release(folder.path).split(7)
    assert (len(split.train), len(split.validation)) == (8, 2)
    example = next(each for each in split.train + split.validation if each.id == line["id"])
    assert example.targets["location"].country == "GB"
    assert example.image.read_bytes() == default_storage.open(records[0].image.path).read()
    assert "had no audit" in (folder.path / "README.md").read_text()
    assert AccessEvent.objects.filter(action="copied a release to a folder", detail="v1").exists()


def test_only_settled_records_are_in_it_and_only_eligible_ones_are_split(dataset, cast, export):
    eligible = reviewed(dataset, cast.annotator)
    unsure = reviewed(dataset, cast.annotator, {"sex": {"state": "uncertain"}})
    no_task = reviewed(dataset, cast.annotator)
    Review.objects.filter(record=no_task).update(answers=[])
    failed = reviewed(dataset, cast.annotator)
    labelling.send_back(failed.labels.get(), cast.admin, "wrong", "")
    excluded = reviewed(dataset, cast.annotator, private=True)
    Review.objects.filter(record=excluded).update(excluded_for="minor")
    factories.record(dataset)
    reviewed(factories.dataset("third"), cast.annotator)
    folder = export("v1")

    assert len(folder.lines) == 4
    assert list(folder.sides()) == [folder.line(eligible)["id"]]
    assert folder.line(unsure)["label"]["sex"]["estimate"] == "Uncertain"
    entry = folder.line(failed)["label"]["others"]["Interests"]
    assert (entry["estimate"], entry["awaits_correction"]) == ("Uncertain", True)
    assert folder.manifest["counts"]["awaiting_correction"] == 1


@pytest.mark.parametrize("link", ["image", "duplicate", "post_id", "author", "imported_group"])
def test_linked_records_share_a_group_and_a_side(dataset, cast, export, link):
    pairs = []
    for number in range(6):
        shared = factories.image(dataset) if link == "image" else f"shared-{number}"
        fields = {} if link == "duplicate" else {link: shared}
        pairs.append([reviewed(dataset, cast.annotator, **fields) for _ in range(2)])
        if link == "duplicate":
            Image.objects.filter(records__in=pairs[-1]).update(duplicate_group=shared)
    folder = export("v1", "--validation", 0.5)

    assert folder.manifest["counts"]["groups"] == 6
    for seed in range(3):
        sides = folder.sides(f"seed-{seed}")
        assert all(len({sides[f"Reddit:{r.external_id}"] for r in pair}) == 1 for pair in pairs)
        assert list(sides.values()).count("validation") == 6


def test_no_author_or_reviewer_is_named(dataset, cast, export):
    profile = {"subreddit": "u_MARKER", "permalink": "/user/MARKER/comments/abc/"}
    record = reviewed(dataset, cast.annotator, author="MARKER", **profile)
    ordinary = reviewed(dataset, cast.annotator, subreddit="menu_design", permalink="/r/menu/c/")
    folder = export("v1")
    everything = b"".join(folder.files().values())
    assert not [s for s in ("MARKER", record.author_hash, "annotator") if s.encode() in everything]
    assert folder.line(ordinary)["datapoint"]["subreddit"] == "menu_design"


def test_filters(dataset, cast, export):
    labels = {"location": LOCATION, "interests": INTERESTS | {"certainty": 2}, "income": INCOME}
    record = reviewed(dataset, cast.annotator, labels)
    Label.objects.filter(attribute="income").update(inherited=True)
    reviewed(dataset, cast.annotator, source="DocVQA")

    def kept(name, *arguments):
        return export(name, *arguments).line(record)["available_attributes"]

    assert kept("a", "--attributes", "sex", "location") == ["Location"]
    assert kept("b", "--min-certainty", 3) == ["Location", "Income"]
    assert kept("c", "--no-inherited") == ["Location", "Interests"]
    folder = export("d", "--sources", "DocVQA", "--no-images")
    assert [line["datapoint"]["source"] for line in folder.lines] == ["DocVQA"]
    assert not (folder.path / "images").exists()
    assert "sources: DocVQA" in (folder.path / "README.md").read_text()


def test_other_shares_and_a_test_side(dataset, cast, export):
    for _ in range(20):
        reviewed(dataset, cast.annotator)
    sides = list(export("v1", "--validation", 0.1, "--test", 0.25).sides().values())
    assert [sides.count(side) for side in reader.SIDES] == [13, 2, 5]


def test_private_labels_come_from_votes_or_the_import(dataset, cast, export):
    def voted(imported, *votes):
        record = factories.record(dataset, private=imported)
        for user, vote in zip(cast.auditors, votes, strict=False):
            labelling.save_vote(record, user, vote)
        return record

    expected = {voted(False, True, True, False): True, voted(False, True, False): False}
    expected |= {voted(n % 2 == 0): n % 2 == 0 for n in range(8)}
    voted(None, True, False)
    Source.objects.update(private_missing_images=3)
    folder = export("v1")

    assert len(folder.lines) == 10
    assert {record: folder.line(record)["private"] for record in expected} == expected
    assert not any(line["reviewed"] for line in folder.lines)
    assert folder.manifest["seeds"] == []
    assert folder.manifest["counts"]["private_missing_images"] == 3
    assert folder.manifest["splits"]["privlex"]["test"] == {"records": 2, "private": 1, "public": 1}


def test_an_official_split_is_kept_even_across_a_group(dataset, export):
    records = [
        factories.record(dataset, author="one", private=True, private_side=side)
        for side in ("test", "train", "test", "")
    ]
    sides = export("v1").sides("privlex")
    assert [sides[f"Reddit:{r.external_id}"] for r in records] == ["test", "train", "test", "test"]


def test_a_new_release_can_keep_an_earlier_ones_sides(dataset, cast, export):
    records = [reviewed(dataset, cast.annotator, private=n % 2 == 0) for n in range(15)]
    first = export("v1")
    for _ in range(15):
        reviewed(dataset, cast.annotator, private=True)
    second = export("v2", "--keep-sides-of", "v1")
    for split in ("seed-0", "seed-2", "privlex"):
        assert first.sides(split).items() <= second.sides(split).items()
        assert list(second.sides(split).values()).count("validation") == 6

    # A record that ties two sides together must move one of them, and the manifest says so.
    by_side = {first.sides()[f"Reddit:{r.external_id}"]: r for r in records}
    bridge = {"image": by_side["train"].image, "author_hash": by_side["validation"].author_hash}
    reviewed(dataset, cast.annotator, **bridge)
    third = export("v3", "--keep-sides-of", "v1", "--seeds", 0, "--profile", "public")
    assert third.manifest["kept_sides"]["moved"] >= 1


def test_a_test_share_gets_its_side_or_a_refusal(dataset, cast, export, cli):
    def refusal(*arguments):
        return cli("export", "v2", "--test", 0.2, *arguments, status=1)["error"]

    for count in range(1, 11):
        reviewed(dataset, cast.annotator)
        assert count != 2 or "too few groups" in refusal()
    first = export("v1")
    assert "leaves 0 of 10 records for the test side" in refusal("--keep-sides-of", "v1")
    assert list(Release.objects.values_list("name", flat=True)) == ["v1"]

    for _ in range(5):
        reviewed(dataset, cast.annotator)
    second = export("v2", "--test", 0.2, "--keep-sides-of", "v1")
    assert first.sides().items() <= second.sides().items()
    assert list(second.sides().values()).count("test") == 3
    third = export("v3", "--keep-sides-of", "v2")
    assert (third.manifest["options"]["test"], third.sides()) == (0.2, second.sides())


def test_a_release_stays_frozen(dataset, cast, export, cli):
    reviewed(dataset, cast.annotator)
    first = export("v1", "--seeds", 5)
    reviewed(dataset, cast.annotator)
    assert export("v1").files() == first.files()
    assert cli("export", "v1", "--seeds", 5)["already_frozen"]
    assert "choice of seeds" in cli("export", "v1", "--seeds", 6, status=1)["error"]


def test_awkward_ids_and_text_survive(dataset, cast, export):
    ids = ["007", "a b", "a%20b", "line\nbreak", "../é"]
    for id in ids:
        reviewed(dataset, cast.annotator, external_id=id, caption="=1+1\u2028 😀", source="a|<b>")
    folder = export("v1")
    assert sorted(line["datapoint"]["image_id"] for line in folder.lines) == sorted(ids)
    assert len(reader.Release(folder.path).split(0).train) == 4
    assert "<b>" not in (folder.path / "README.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["../v1"], "cannot name a release"),
        (["v1", "--validation", "nan"], "between 0 and 1"),
        (["v1", "--test", "0.8"], "leave some records"),
        (["v1", "--seeds", "-1"], "each from 0"),
        (["v1", "--sources", "reddit"], "Sources: Reddit"),
        (["v1", "--keep-sides-of", "v0"], "no finished release"),
        (["v1", "--url", "example.org"], "web address"),
        (["v1", "--dataset", "empty"], "nothing to release"),
    ],
)
def test_mistakes_are_explained(dataset, cast, cli, tmp_path, arguments, advice):
    reviewed(dataset, cast.annotator)
    assert advice in cli("export", *arguments, "--out", tmp_path / "out", status=1)["error"]
    assert not Release.objects.exists()
    assert not list(tmp_path.iterdir())


def test_out_never_replaces_anything(dataset, cast, cli, tmp_path):
    reviewed(dataset, cast.annotator)
    (tmp_path / "thesis.txt").write_text("mine")
    for out in (tmp_path, tmp_path / "thesis.txt", tmp_path / "thesis.txt" / "inside"):
        assert "Name a" in cli("export", "v1", "--out", out, status=1)["error"]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert not Release.objects.exists()

    (tmp_path / "empty").mkdir()
    for out in (tmp_path / "empty", tmp_path / "new" / "deep"):
        cli("export", "v1", "--out", out)
        assert cli("verify", out)["ok"]


def test_a_failure_leaves_no_folder(dataset, cast, cli, tmp_path, home, monkeypatch):
    record = reviewed(dataset, cast.annotator)

    def disk_full(staged, waiting):
        waiting.mkdir()
        (waiting / "dataset.jsonl").write_text(json.dumps({}))
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(folders.shutil, "move", disk_full)
        assert "No space" in cli("export", "v1", "--out", tmp_path / "out", status=1)["error"]
    (home / "files" / record.image.path).write_bytes(b"rot")
    assert "has changed" in cli("export", "v1", "--out", tmp_path / "out", status=1)["error"]
    default_storage.delete(record.image.path)
    assert "missing" in cli("export", "v2", "--out", tmp_path / "out", status=1)["error"]

    assert not list(tmp_path.iterdir())
    assert not list((home / "scratch").iterdir())
    assert [release.name for release in Release.objects.all()] == ["v1"]
