import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from curation.importing import uploads
from curation.importing.upload_files import delete_abandoned
from curation.models import Source, Upload
from pairveil.core.accounts.models import AccessEvent
from pairveil.core.jobs import services
from pairveil.core.jobs.models import Job
from tests import factories
from tests.curation.importing.samples import (
    files_under,
    jsonl,
    paper_row,
    pictures,
    stored,
    zipped,
)

MARKER = "MARKER-4711"
RECORDS = jsonl([paper_row(0), paper_row(1, image_url=f"{MARKER}.jpg")]).encode()
PICTURE = factories.jpeg()
UPLOADS = "/api/v1/datasets/main/imports"


def attached(files):
    return [SimpleUploadedFile(name, content) for name, content in files.items()]


@pytest.fixture
def send(cast, api):
    def post(files, **options):
        body = {"files": attached(files), **options}
        return api(cast.admin).post(UPLOADS, body, format="multipart")

    return post


def leftovers(home):
    return [path for path in files_under(home) if "images" not in path.relative_to(home).parts]


@pytest.mark.parametrize(
    "files",
    [
        {"all.zip": zipped({"set/dataset.jsonl": RECORDS, "set/images/0.jpg": PICTURE})},
        {"dataset.jsonl": RECORDS, "images.zip": zipped({"0.jpg": PICTURE, "9.jpg": PICTURE})},
        {"dataset.jsonl": RECORDS, "0.jpg": PICTURE},
    ],
    ids=["one zip", "with a zip", "loose"],
)
def test_an_upload_is_imported_reported_and_deleted(send, files, cast, api, pages, home):
    started = send(files, reviewed=True)
    assert (started.status_code, started.data["state"]) == (202, "queued")
    factories.run_jobs()
    report = api(cast.admin).get(f"{UPLOADS}/{started.data['id']}").json()
    assert (report["state"], report["counts"]["created"]) == ("done", 1)
    assert [each["where"].rpartition("/")[2] for each in report["refused"]] == [
        "dataset.jsonl, line 2"
    ]
    assert stored("external_id", "labels__inherited") == [("p0", True)]
    assert MARKER in pages(cast.admin).get(Job.objects.get().link).text
    assert api(cast.admin).get(UPLOADS, {"job__state": "done"}).json()["count"] == 1
    assert not leftovers(home) and MARKER not in str(Job.objects.values().get())


def test_the_page_takes_plain_images_with_captions(cast, pages):
    files = {"a.jpg": PICTURE, "b.jpg": factories.jpeg(2), "c.csv": b"file,caption\nb.jpg,hi"}
    browser, url = pages(cast.admin), reverse("imports:index", args=["main"])
    assert "required" in browser.post(url, {"source": "kept"}).text
    preview = browser.post(url, {"files": attached(files)}).url
    assert "waiting" in browser.post(preview, {"source": ""}, follow=True).text
    factories.run_jobs()
    assert stored("source__name", "external_id", "caption") == [
        ("Uploads", "b.jpg", "hi"),
        ("Uploads", "a.jpg", ""),
    ]
    assert "2 created" in browser.get(url).text


def test_an_upload_never_names_a_file_on_the_server(send, home, dataset):
    pictures(home, "secret.jpg")
    paths = [home / "secret.jpg", "secret.jpg", *("../" * up + "secret.jpg" for up in range(1, 6))]
    rows = jsonl(paper_row(number, image_url=str(path)) for number, path in enumerate(paths))
    send({"dataset.jsonl": rows.encode(), "0.jpg": PICTURE}, images=str(home))
    factories.run_jobs()
    assert Upload.objects.get().counts["refused"] == len(paths) and not stored("pk")


def test_a_bad_request_stores_nothing(send, cast, api, home):
    assert send({}).json()["errors"][0]["field"] == "files"
    assert send({"a.jpg": PICTURE}, sample=0).json()["errors"][0]["field"] == "sample"
    twins = {"files": attached({"a.jpg": PICTURE}) + attached({"a.jpg": PICTURE})}
    assert "Two files" in api(cast.admin).post(UPLOADS, twins, format="multipart").text
    assert not Upload.objects.exists() and not files_under(home)


def test_an_erasure_reaches_reports_and_waiting_uploads(send, cli, home, cast, pages):
    files = {f"{MARKER}.jsonl": RECORDS, "0.jpg": PICTURE}
    send(files)
    factories.run_jobs()
    services.cancel(Job.objects.get(pk=send(files).data["job"]))
    waiting = Job.objects.get(pk=send(files).data["job"])
    cli("erase", "p0", "--yes")
    assert MARKER not in str([*Upload.objects.values(), *Job.objects.values()])
    assert not [path for path in files_under(home) if MARKER.encode() in path.read_bytes()]
    assert "Upload the files again" in pages(cast.admin).get(waiting.link).text
    services.retry(waiting)
    factories.run_jobs()
    assert "Upload them again" in Job.objects.get(pk=waiting.pk).error


def test_files_stay_for_another_attempt_and_go_after_the_last(send, home, monkeypatch):
    kept = []

    def fail(*_, **__):
        kept.append(Upload.objects.get().has_files)
        raise RuntimeError

    monkeypatch.setattr(uploads, "import_files", fail)
    monkeypatch.setattr("pairveil.core.jobs.runner.RETRY_SECONDS", 0)
    send({"0.jpg": PICTURE})
    factories.run_jobs()
    assert kept == [True] * uploads.MAX_ATTEMPTS and not files_under(home)


def test_a_cancelled_upload_is_swept_and_a_waiting_one_is_not(send, home):
    services.cancel(Job.objects.get(pk=send({"0.jpg": PICTURE}).data["job"]))
    send({"1.jpg": PICTURE})
    assert delete_abandoned(None) == {"deleted": 1} and len(files_under(home)) == 1


def test_a_sources_terms_are_changed_and_logged(dataset, cast, api, pages):
    source = factories.record(dataset).source
    page = reverse("imports:source", args=["main", source.pk])
    assert "IRB 12" in pages(cast.admin).post(page, {"basis": "IRB 12"}, follow=True).text
    url = reverse("imports-api:source", args=["main", source.pk])
    changed = api(cast.admin).patch(url, {"allow_remote_llm": True, "name": "Other"}).json()
    assert (changed["name"], changed["basis"], changed["records"]) == ("Reddit", "IRB 12", 1)
    assert Source.objects.get().allow_remote_llm
    assert AccessEvent.objects.filter(action="allowed a remote LLM", user=cast.admin).exists()
    assert api(cast.admin).patch(url, {"basis": ""}).json()["errors"][0]["field"] == "basis"
    assert api(cast.outsider).get(url.replace("/main/", "/other/")).status_code == 404
