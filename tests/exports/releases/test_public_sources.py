"""A public release coarsens every source that is not marked as already public."""

import importlib
import json

import pytest
from django.apps import apps

from annotations.models import Label, Review
from curation.models import Record, Source
from exports.models import Release
from pairveil.core.accounts.models import AccessEvent
from tests import factories
from tests.curation.importing.samples import paper_file, paper_row, pictures, write
from tests.exports.conftest import Folder
from tests.exports.releases.test_public import PUBLIC, everything_in

ADDRESS, OWN_WORDS = "12 Elm Street, Leeds, UK", "a proud demiboy"
EXACT, COARSE = (ADDRESS, OWN_WORDS), ("United Kingdom", "Self-described")
TASK = {"question": "What is it?", "answers": ["a"]}
DOCVQA = {"questionId": 7, "image": "a.jpg", "docId": 1} | TASK


def label_all():
    for record in Record.objects.filter(labels=None):
        Review.objects.update_or_create(record=record, defaults=TASK)
        for attribute, data in {
            "location": {"value": ADDRESS, "country": "GB"},
            "sex": {"value": OWN_WORDS},
        }.items():
            Label.build(record, attribute, {"state": "concrete"} | data).save()


def labels_in(folder):
    found = {
        tuple(x["label"][each]["estimate"] for each in ("location", "sex")) for x in folder.lines
    }
    assert (EXACT in found) == any(text in everything_in(folder) for text in ("Elm", "demiboy"))
    return found


@pytest.fixture
def bring(cli, tmp_path):
    def run(name, content, *arguments):
        pictures(tmp_path / "trip", "a.jpg", "VizWiz_val_01.jpg")
        result = cli("import", write(tmp_path / "trip" / name, content), *arguments)
        label_all()
        return result

    return run


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("captions.csv", "file,caption\na.jpg,Home", COARSE),
        # A lab's own tables fit the formats of VizWiz and DocVQA.
        ("ours.csv", "image,question,answer\na.jpg,What?,a", COARSE),
        ("ours.json", [{"question_id": 7, "image": "a.jpg"} | TASK], COARSE),
        ("claim.json", [paper_row(1, source="DocVQA", image_url="a.jpg", author="")], COARSE),
        ("val_v1.0.json", [DOCVQA], EXACT),
        ("val.json", [{"image": "VizWiz_val_01.jpg"} | TASK], EXACT),
        (
            "TextVQA_0.5.1_val.json",
            {"dataset_name": "textvqa", "data": [{"question_id": 7, "image_id": "a"} | TASK]},
            EXACT,
        ),
    ],
)
def test_only_a_published_dataset_keeps_its_labels(bring, export, name, content, expected):
    bring(name, content)
    assert labels_in(export("v1", *PUBLIC)) == {expected}

    # An upgrade comes to the same mark from what the database holds.
    Source.objects.update(is_public=False)
    migration = importlib.import_module("curation.migrations.0002_source_is_public")
    migration.mark_published_datasets(apps, None)
    assert Source.objects.get().is_public == (expected == EXACT)


def test_a_file_that_claims_a_public_source_takes_its_mark_off(bring, export, cli, tmp_path):
    bring("val_v1.0.json", [DOCVQA])
    assert not bring("more.json", [DOCVQA | {"questionId": 8}])["no_longer_public"]
    claim = paper_file(tmp_path, [paper_row(1, source="docvqa", author="", is_public=True)])
    assert cli("import", claim)["no_longer_public"] == ["DocVQA"]
    bring("later.json", [DOCVQA | {"questionId": 9}])
    assert labels_in(export("v1", *PUBLIC)) == {COARSE}
    assert AccessEvent.objects.get(action="marked a source as private").detail == "DocVQA"


def test_a_mark_travels_neither_with_a_release_nor_with_a_rebuild(bring, export, cli, tmp_path):
    bring("val_v1.0.json", [DOCVQA])
    internal, public = export("v1"), export("v1", *PUBLIC)
    assert labels_in(public) == {EXACT}
    assert "as labelled instead: DocVQA" in everything_in(public)

    there = ("--dataset", "elsewhere")
    cli("import", internal.path / "dataset.jsonl", "--reviewed", *there)
    assert labels_in(export("again", *PUBLIC, *there)) == {COARSE}
    rebuilt = cli("rebuild", public.path, *there, "--out", tmp_path / "joined")["release"]
    assert labels_in(Folder(tmp_path / "joined")) == {EXACT}
    assert labels_in(export(rebuilt, *PUBLIC, *there)) == {COARSE}


def test_an_admin_marks_a_source_and_never_reddit(dataset, cast, bring, export, cli, pages, api):
    bring("captions.csv", "file,caption,author\na.jpg,Home,someone")
    ours, reddit = Source.objects.get(), factories.record(dataset).source
    page, call = "/d/main/sources/{0.pk}/", "/api/v1/datasets/main/sources/{0.pk}"
    mark = {"is_public": True, "basis": "Ethics 1"}

    assert api(cast.researcher).patch(call.format(ours), mark, "json").status_code == 403
    assert pages(cast.admin).post(page.format(ours), mark).status_code == 302
    assert labels_in(export("v1", *PUBLIC)) == {EXACT}
    assert not cli("source", "private", "TRIP")["sources"][0]["is_public"]
    assert api(cast.admin).patch(call.format(ours), mark, "json").json()["is_public"]
    logged = AccessEvent.objects.filter(action__startswith="marked", detail="trip").order_by("pk")
    assert [each.user for each in logged] == [cast.admin, None, cast.admin]

    assert "can never" in pages(cast.admin).post(page.format(reddit), mark).text
    assert "can never" in api(cast.admin).patch(call.format(reddit), mark, "json").text
    assert "can never" in cli("source", "public", "Reddit", status=1)["error"]
    assert "Sources: Reddit, trip" in cli("source", "public", "trap", status=1)["error"]
    assert [each["is_public"] for each in cli("source", "list")["sources"]] == [False, True]


@pytest.mark.parametrize("made_before_marks", [False, True])
def test_a_public_version_that_says_too_much_is_not_handed_out_again(
    cast, bring, export, cli, pages, made_before_marks
):
    bring("captions.csv", "file,caption\na.jpg,Home")
    cli("source", "public", "trip")
    export("v1"), export("v1", *PUBLIC)
    cli("source", "private", "trip")
    for release in Release.objects.all() if made_before_marks else ():
        del release.summary["sources"][0]["is_public"], release.options["url"]
        release.save()

    client = pages(cast.researcher)
    assert "Do not publish this release" in client.get("/d/main/releases/v1-public/").text
    assert cli("export", "v1-public")["exposed_sources"] == ["trip"]
    fresh = export("v1", *PUBLIC)
    assert (fresh.manifest["name"], labels_in(fresh)) == ("v1-public-2", {COARSE})
    assert json.dumps(fresh.manifest["sources"]).count('"is_public": false') == 1
    page = client.post("/d/main/releases/v1/publish/", follow=True).text
    assert "Release v1-public-2" in page and "Do not publish this release" not in page
