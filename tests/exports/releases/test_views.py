import io
import zipfile

import pytest

from annotations.labelling import save_review
from annotations.models import Review
from exports.models import Release
from exports.releases import comparison, forms, services
from exports.releases.options import Options
from pairveil.core.accounts.models import AccessEvent
from tests import factories
from tests.factories import INTERESTS, LOCATION, reviewed

PAGES, API = "/d/main/releases/", "/api/v1/datasets/main/releases"
FORM = {
    "name": "v1",
    "profile": "internal",
    "images": "on",
    "seeds": "3, 1",
    "validation": "30",
    "test": "10",
    "sources": ["Reddit"],
    "attributes": ["location", "interests"],
    "inherited": "on",
}


@pytest.fixture
def records(dataset, cast):
    return [reviewed(dataset, cast.annotator) for _ in range(10)]


def unzipped(response):
    assert response["Content-Type"] == "application/zip"
    return zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))


def test_from_the_form_to_a_download_that_verifies(records, cast, pages, cli, tmp_path):
    client = pages(cast.researcher)
    assert "Freezing the records" in client.post(PAGES, FORM, follow=True).text
    assert "not finished" in client.get(f"{PAGES}v1/download/", follow=True).text
    factories.run_jobs()
    assert "Seed 3, test" in client.get(f"{PAGES}v1/").text
    assert (
        Release.objects.get().options
        == Options(
            seeds=(1, 3), validation=0.3, test=0.1, attributes=("location", "interests")
        ).as_json()
    )

    unzipped(client.get(f"{PAGES}v1/download/")).extractall(tmp_path)
    assert cli("verify", tmp_path)["counts"]["images"] == 10
    names = unzipped(client.get(f"{PAGES}v1/splits/")).namelist()
    assert len(names) == 6 and all(name.startswith("splits/seed-") for name in names)
    events = AccessEvent.objects.filter(action__startswith="downloaded", user=cast.researcher)
    assert [event.detail for event in events] == ["v1 (internal)"] * 2


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"name": "a/b"}, "cannot name a release"),
        ({"seeds": "one"}, "whole numbers"),
        ({"test": "70"}, "leave some records"),
    ],
)
def test_the_form_explains_a_mistake_and_keeps_the_input(records, cast, pages, change, advice):
    page = pages(cast.admin).post(PAGES, FORM | change).text
    assert advice in page and 'value="30"' in page
    assert not Release.objects.exists()


def test_an_empty_dataset_offers_no_form(cast, pages):
    page = pages(cast.admin).get(PAGES).text
    assert "Nothing to release yet" in page and "Make release" not in page


def test_the_api(records, cast, api):
    client = api(cast.researcher)
    started = client.post(API, {"name": "v1", "profile": "public", "seeds": [5]})
    assert (started.status_code, started.data["ready"]) == (202, False)
    again, early = client.post(API, {"name": "v1"}), client.get(f"{API}/v1/download")
    assert (again.status_code, again.data["errors"][0]["code"]) == (409, "exists")
    assert early.status_code == 409 and "not finished" in early.text
    assert client.post(API, {"name": "v2", "seeds": []}).data["errors"][0]["field"] == "seeds"
    factories.run_jobs()

    assert client.get(f"{API}/v1").data["manifest"]["splits"]["seed-5"]["train"]["records"] == 8
    counts = [client.get(f"{API}?{q}").data["count"] for q in ("profile=public", "ready=false")]
    assert counts == [1, 0]
    assert "manifest.json" in unzipped(client.get(f"{API}/v1/download")).namelist()
    assert len(unzipped(client.get(f"{API}/v1/splits")).namelist()) == 2


def test_a_job_that_runs_again_changes_nothing(dataset, records, cast):
    release = services.start_export(dataset, "v1", Options(), cast.admin)
    factories.run_jobs()
    bundle = Release.objects.get().bundle
    reviewed(dataset, cast.annotator)
    type(release.job).objects.update(state="queued")
    factories.run_jobs()
    release.job.refresh_from_db()
    assert (Release.objects.get().bundle, release.job.result) == (bundle, {"records": 10})


def test_who_may_download_and_delete(
    dataset, records, cast, pages, api, home, django_capture_on_commit_callbacks
):
    services.export_now(dataset, "v1", Options(), cast.researcher)
    for part in ("download", "splits"):
        assert pages(cast.annotator).get(f"{PAGES}v1/{part}/").status_code == 403
        assert api(cast.outsider).get(f"{API}/v1/{part}").status_code == 404
    assert api(cast.outsider).get("/api/v1/datasets/other/releases/v1/download").status_code == 404
    assert api(cast.researcher).delete(f"{API}/v1").status_code == 403
    with django_capture_on_commit_callbacks(execute=True):
        pages(cast.admin).post(f"{PAGES}v1/delete/")
    assert not Release.objects.exists() and not list(home.rglob("*.zip"))


def test_two_releases_are_compared(dataset, records, cast, pages, api, export):
    first = export("v1", "--seeds", 0)
    added = reviewed(dataset, cast.annotator)
    Review.objects.filter(record=records[0]).update(excluded_for="minor")
    body = factories.review_body(interests=INTERESTS | {"value": "<i>Cacti"}, location=LOCATION)
    save_review(records[1], cast.admin, body)
    save_review(
        records[2], cast.admin, factories.review_body(interests=INTERESTS | {"hardness": 4})
    )
    second = export("v2", "--seeds", 0, "--validation", 0.5)

    rows = api(cast.researcher).get(f"{API}/v2/compare?with=v1").data["results"]
    assert {
        (r["kind"], r["record"], r["field"], r["new"]) for r in rows if r["kind"] != "side"
    } == {
        ("added", added.pk, "", ""),
        ("removed", records[0].pk, "", ""),
        ("label", records[1].pk, "interests", "<i>Cacti"),
        ("label", records[1].pk, "location", "Leeds, England, UK"),
        ("label", records[2].pk, "interests", "Houseplants (other evidence or ratings)"),
    }
    moved = {id for id, side in second.sides().items() if first.sides().get(id, side) != side}
    assert moved and {row["id"] for row in rows if row["kind"] == "side"} == moved
    assert "&lt;i&gt;Cacti" in pages(cast.admin).get(f"{PAGES}v2/compare/?kind=label").text
    assert api(cast.admin).get(f"{API}/v2/compare").data["errors"][0]["field"] == "with"


def test_the_two_profiles_of_the_same_data_do_not_differ(dataset, cast):
    reviewed(dataset, cast.annotator, {"location": LOCATION, "income": factories.INCOME})
    internal = services.export_now(dataset, "v1", Options())
    public = services.export_now(dataset, "v2", Options(profile="public"))
    assert comparison.compare(internal, public) == []


def test_a_release_keeps_the_scheme_that_it_was_frozen_under(
    records, dataset, cast, export, pages, api
):
    before = export("v1")
    assert before.manifest["format_version"] == 1
    factories.own_scheme(dataset)
    assert "Interests" in pages(cast.admin).get(f"{PAGES}v1/").text
    assert export("v1").files() == before.files()
    assert export("v1", "--profile", "public").lines[0]["label"].keys() == {
        *("location", "income", "sex", "others")
    }
    assert export("v2").manifest["format_version"] == 2
    changes = api(cast.admin).get("/api/v1/datasets/main/releases/v2/compare?with=v1&kind=label")
    assert {each["new"] for each in changes.json()["results"]} == {"Not assessed"}


def test_the_form_proposes_a_test_side_once_there_are_records_for_one(dataset, cast, monkeypatch):
    monkeypatch.setattr(forms, "FEWEST_FOR_TEST", 2)
    for proposed in (0, 20):
        factories.reviewed(dataset, cast.annotator)
        assert forms.ReleaseForm(dataset)["test"].initial == proposed
