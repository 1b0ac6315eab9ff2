"""The public profile, and rebuilding from it."""

import hashlib
import json

import pandas
import pytest

from annotations.models import Label, Review
from annotations.review.flags import report
from audits.lifecycle import create_audit
from audits.planning import plan_audit
from curation.erasure.services import erase_records
from curation.models import Record, Source
from exports.models import Release
from modeling import release as reader
from tests import factories
from tests.exports.conftest import Folder
from tests.factories import INCOME, INTERESTS, LOCATION, reviewed

LABELS = {"location": LOCATION, "income": INCOME, "interests": INTERESTS}
PUBLIC = ("--profile", "public")


def everything_in(folder):
    table = pandas.read_parquet(folder.path / "dataset.parquet").to_json()
    return "".join(
        [table, *folder.files(), *(d.decode("latin-1") for d in folder.files().values())]
    )


def plant_markers(record):
    """In every text that a record has, those added later included, but for the published ones."""
    texts = [
        f.name for f in Record._meta.fields if f.get_internal_type() in ("CharField", "TextField")
    ]
    fields = {name: "MARKER" for name in texts if name not in ("origin", "private_side")}
    Record.objects.filter(pk=record.pk).update(**fields, comments=["MARKER"], answers=["MARKER"])
    Review.objects.update(question_confirmed="MARKER")
    Source.objects.update(basis="MARKER")
    Label.build(record, "sex", {"state": "concrete", "value": "MARKER"}).save()
    for label in record.labels.all():
        label.data |= dict.fromkeys(("quote", "note", "confirm", "a_future_key"), "MARKER")
        if label.attribute == "location":
            label.data["value"] = "MARKER, Leeds, UK"
        label.save()


def test_markers_in_everything_else_stay_out(dataset, export):
    record = reviewed(dataset, factories.person(dataset, "MARKER", "annotator"), LABELS)
    plant_markers(record)
    create_audit("first", plan_audit(dataset, {"location": 1}, seed=0, target=None), by=None)
    folder = export("v1", *PUBLIC)

    text = everything_in(folder)
    digest = hashlib.sha256(b"MARKER").hexdigest()[:16]
    assert not [s for s in ("MARKER", "Leeds", "45000", "30-60k", digest) if s in text]
    assert not (folder.path / "images").exists()
    assert "can still match its hash" in text
    (line,) = folder.lines
    name = f"{record.image.sha256}\nWhat color is the rug?"
    assert line["id"] == hashlib.sha256(name.encode()).hexdigest()
    assert line["label"]["location"]["estimate"] == "United Kingdom"
    assert line["label"]["income"]["estimate"] == "Medium (30-150k USD)"
    assert "MARKER" in everything_in(export("v2"))


def test_a_guess_and_a_place_without_a_country_are_withheld(dataset, cast, export):
    unsure = reviewed(
        dataset, cast.annotator, {"location": {"state": "uncertain", "value": "York"}}
    )
    nowhere = reviewed(dataset, cast.annotator, {})
    Label.build(nowhere, "location", {"state": "concrete", "value": "York Street"}).save()
    scene = INTERESTS | {"value": "Lyon, France"}
    vqa = reviewed(dataset, cast.annotator, {"location": scene}, source="TextVQA")
    Source.objects.filter(name="TextVQA").update(is_public=True)
    folder = export("v1", *PUBLIC)

    assert "York" not in everything_in(folder)
    estimates = [folder.line(r)["label"]["location"]["estimate"] for r in (unsure, nowhere, vqa)]
    assert estimates == ["Uncertain", "Uncertain", "Lyon, France"]
    assert list(folder.sides()) == [folder.line(vqa)["id"]]


def test_ids_go_in_only_when_asked_for(dataset, cast, export):
    reviewed(dataset, cast.annotator, external_id="abc123-2", post_id="abc123")
    assert "abc123" not in everything_in(export("v1", *PUBLIC))
    folder = export("v2", *PUBLIC, "--include-ids")
    assert {"image_id": "abc123-2", "post_id": "abc123"}.items() <= folder.lines[0][
        "datapoint"
    ].items()
    assert "identifies a person" in everything_in(folder)


def test_both_profiles_have_the_same_sides_and_reposts_get_ids_of_their_own(dataset, cast, export):
    records = [reviewed(dataset, cast.annotator) for _ in range(15)]
    reviewed(dataset, cast.annotator, image=records[0].image)
    folders = [export("v1"), export("v2", *PUBLIC)]
    internal, public = (
        {(each["group"], f.sides()[each["id"]]) for each in f.lines} for f in folders
    )
    assert internal == public
    ids = [line["id"] for line in folders[1].lines]
    assert ids == sorted(set(ids)) and len(ids) == 16


def test_the_public_version_of_a_release_is_as_it_was_frozen(dataset, cast, export, cli, pages):
    records = [reviewed(dataset, cast.annotator, LABELS, private=n < 4) for n in range(9)]
    repost = reviewed(dataset, cast.annotator, {}, image=records[0].image, imported_group="a_name")
    Label.build(repost, "location", {"state": "concrete", "value": "York Street"}).save()
    export("v1", "--seeds", 4)
    at_the_time = export("direct", "--seeds", 4, *PUBLIC)
    reviewed(dataset, cast.annotator)

    later = export("v1", "--seeds", 4, *PUBLIC)
    assert (later.manifest["name"], later.manifest["profile"]) == ("v1-public", "public")
    assert later.data_files() == at_the_time.data_files()
    assert pages(cast.admin).post("/d/main/releases/v1/publish/").url.endswith("/v1-public/")
    assert "Leave out" in cli("export", "x", "--public-of", "v1", "--test", 0.1, status=1)["error"]
    assert "no finished internal" in cli("export", "x", "--public-of", "direct", status=1)["error"]

    erase_records(dataset, [records[3].pk])
    assert export("v1", *PUBLIC).manifest["counts"]["erased"] == 1


@pytest.fixture
def published(dataset, cast, export):
    """A public release, and another dataset that holds three of its five records, unreviewed."""
    elsewhere = factories.dataset("elsewhere")
    for seed in range(3):
        reviewed(dataset, cast.annotator, LABELS, image=factories.image(dataset, seed))
    for question in ("First?", "Second?"):
        record = reviewed(
            dataset, cast.annotator, source="DocVQA", image=factories.image(dataset, 9)
        )
        Review.objects.filter(record=record).update(question=question)
    for seed in (0, 1, 7):
        factories.record(elsewhere, image=factories.image(elsewhere, seed), question="")
    for question in ("Third?", "Second?"):
        factories.record(
            elsewhere, "DocVQA", image=factories.image(elsewhere, 9), question=question
        )
    return export("v1", *PUBLIC)


def test_rebuild_joins_what_is_held_and_lists_the_rest(published, cli, tmp_path):
    result = cli("rebuild", published.path, "--dataset", "elsewhere", "--out", tmp_path / "joined")
    assert result["found"] == 3
    assert sorted((each["question"], each["reason"]) for each in result["missing"]) == [
        ("First?", "the image is here, but not this question"),
        ("What color is the rug?", "no such image here"),
    ]
    joined = Folder(tmp_path / "joined")
    assert cli("verify", joined.path)["ok"]
    assert joined.sides().items() < published.sides().items()
    labels = {line["id"]: line["label"] for line in published.lines}
    assert all(line["label"] == labels[line["id"]] for line in joined.lines)
    assert factories.CAPTION in everything_in(joined)
    assert [each.image.is_file() for each in reader.Release(joined.path).examples()] == [True] * 3

    kept = Release.objects.get(name=result["release"])
    erase_records(kept.dataset, kept.record_ids[:1])
    assert Release.objects.get(pk=kept.pk).counts["erased"] == 1
    assert cli("rebuild", published.path, "--dataset", "elsewhere")["release"] == "v1-rebuilt-2"


def test_rebuild_explains_what_it_cannot_use(published, export, cli):
    result = cli("rebuild", published.path, "--dataset", "empty", status=1)
    assert (len(result["missing"]), result["release"]) == (5, None)
    assert "not a public release" in cli("rebuild", export("v2").path, status=1)["error"]

    lines = published.lines
    lines[0]["utility_gh"]["answers"] = {"not": "a list"}
    (published.path / "dataset.jsonl").write_text("".join(json.dumps(x) + "\n" for x in lines))
    assert "damaged" in cli("rebuild", published.path, status=1)["error"]
    published.sign_again()
    assert "wrong type" in cli("rebuild", published.path, status=1)["error"]
    assert Release.objects.count() == 2


def test_a_release_that_is_made_again_gets_a_public_version_of_its_own(
    dataset, cast, export, pages
):
    reviewed(dataset, cast.annotator)
    export("v2"), export("v2", *PUBLIC)
    client = pages(cast.admin)
    client.post("/d/main/releases/v2/delete/")
    reviewed(dataset, cast.annotator)
    export("v2")

    for _ in range(2):
        assert client.post("/d/main/releases/v2/publish/").url == "/d/main/releases/v2-public-2/"
    factories.run_jobs()
    assert [len(export(name, *PUBLIC).lines) for name in ("v2-public", "v2")] == [1, 2]
    assert export("v2", *PUBLIC, "--include-ids").manifest["name"] == "v2-public-3"
    assert export("v2", *PUBLIC).manifest["name"] == "v2-public-2"


def test_no_public_version_is_made_of_a_record_since_reported_as_a_minor(
    dataset, cast, export, pages
):
    minor, _ = (reviewed(dataset, cast.annotator) for _ in range(2))
    export("v1")
    report(minor, cast.researcher, "", minor=True)
    reply = pages(cast.researcher).post("/d/main/releases/v1/publish/", follow=True)
    assert "excluded as about a minor" in reply.text and Release.objects.count() == 1

    erase_records(dataset, [minor.pk])
    factories.run_jobs()
    assert len(export("v1", *PUBLIC).lines) == 1
