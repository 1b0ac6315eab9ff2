"""Trying a run's filter on a photograph."""

import io
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from curation.erasure.services import erase_records
from exports.training import services, tries
from pairveil.core.errors import UserError
from pairveil.core.jobs import services as jobs
from pairveil.core.jobs.models import Job
from pairveil.core.storage import needed_files, stored_files
from tests import factories
from tests.exports.training.finished import finished_run
from tests.modeling.releases import noise

pytestmark = pytest.mark.django_db(transaction=True)
QUESTION = "--Is <b>marker-77</b> here?"


@pytest.fixture
def run(release):
    return finished_run(release, "tgap")


def photo():
    exif = Image.Exif()
    exif[0x010F] = "Secret camera"
    noise("mine").save(content := io.BytesIO(), "JPEG", exif=exif)
    return SimpleUploadedFile("mine.jpg", content.getvalue())


def send(client, run, **changes):
    given = {"method": "tgap", "photo": photo(), "questions": f"{QUESTION}\r\n\r\nWhere?"}
    return client.post(f"{run.get_absolute_url()}try/", given | changes)


def traces(home):
    marks = (b"marker-77", b"Secret camera", photo().read()[-200:])
    files = (path for path in home.rglob("*") if path.is_file())
    return [path for path in files if any(mark in path.read_bytes() for mark in marks)]


def test_the_result_is_shown_once_to_its_sender_and_nothing_stays(run, pages, cast, trainer, home):
    client = pages(cast.researcher)
    assert "Try a photograph" in client.get(run.get_absolute_url()).text
    address = send(client, run).url
    assert "waiting" in client.get(address).text and len(traces(home)) == 2
    assert not needed_files() & set(stored_files(tries.FOLDER)), "a backup would keep them"
    assert "marker" not in str(list(Job.objects.values()))
    factories.run_jobs()
    assert trainer.calls[-1].ask == [QUESTION, "Where?"]
    assert [name[-11:] for name in stored_files(tries.FOLDER)] == [tries.RESULT]
    assert pages(cast.admin).get(address).status_code == 404
    page = client.get(address)
    for shown in ("&lt;b&gt;marker-77", "A rug", "Oslo, 90% sure", "data:image/jpeg", "a sign"):
        assert shown in page.text
    assert "no-store" in page.headers["Cache-Control"]
    assert "The result is deleted" in client.get(address).text and traces(home) == []


def test_the_api_gives_the_result_once(run, api, cast, trainer, dataset):
    client, url = api(cast.researcher), f"/api/v1/datasets/{dataset.name}/runs/{run.pk}/tries"
    given = {"method": "tgap", "photo": photo(), "questions": ["What?", "Where?"]}
    reply = client.post(url, given, format="multipart")
    assert (reply.status_code, reply.json()["state"]) == (202, "queued")
    factories.run_jobs()
    first, second = (client.get(f"{url}/{reply.json()['id']}").json() for _ in range(2))
    assert (len(first["result"]["answers"]), second["result"]) == (2, None)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"photo": SimpleUploadedFile("a.jpg", b"no")}, "is not a JPEG"),
        ({"questions": "a\n" * 9}, "1 to 8 questions"),
        ({"questions": "a" * 501}, "1 to 500 characters"),
        ({"method": "hardened"}, "valid choice"),
    ],
)
def test_bad_input_is_refused_and_not_stored(run, pages, cast, changes, message):
    assert message in send(pages(cast.researcher), run, **changes).text
    assert list(stored_files(tries.FOLDER)) == []


def test_only_a_few_wait_at_a_time(run, pages, cast):
    replies = [send(pages(cast.researcher), run) for _ in range(tries.MOST_WAITING + 1)]
    assert replies[-2].status_code == 302 and "photographs waiting" in replies[-1].text


def test_a_failure_deletes_the_photograph(run, pages, cast, trainer, home):
    def fail(args):
        raise UserError("The model cannot be loaded.")

    trainer.during, client = fail, pages(cast.researcher)
    address = send(client, run).url
    factories.run_jobs()
    assert traces(home) == [] and "cannot be loaded" in client.get(address).text


def test_what_a_cancelled_job_leaves_is_swept(run, cast, trainer, home, monkeypatch):
    jobs.cancel(job := tries.start_try(run, "tgap", photo(), [QUESTION], cast.admin))
    tries.delete_abandoned(None)
    assert traces(home)
    monkeypatch.setattr(tries, "LONGEST_KEPT", timedelta(0))
    tries.delete_abandoned(None)
    jobs.retry(job)
    factories.run_jobs()
    job.refresh_from_db()
    assert traces(home) == [] and "Send it again" in job.error


def test_deleting_the_run_ends_a_try(run, cast, trainer, home):
    job = tries.start_try(run, "tgap", photo(), [QUESTION], cast.admin)
    services.delete_run(run, cast.admin)
    factories.run_jobs()
    job.refresh_from_db()
    assert job.error == "The run was deleted." and traces(home) == []


def test_an_erasure_takes_the_attackers_and_leaves_the_filter(run, dataset, pages, cast, trainer):
    erase_records(dataset, [dataset.records.first().pk])
    assert not [name for name in stored_files("runs/") if name.endswith(".attacker")]
    assert needed_files() <= set(stored_files())
    address = send(client := pages(cast.researcher), run).url
    factories.run_jobs()
    assert "keeps no attacker" in client.get(address).text
