import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.importing.services import Options
from curation.importing.uploads import start_upload
from modeling.gpus import Survey
from pairveil.core.jobs import dispatch
from pairveil.core.jobs.models import Job
from pairveil.core.storage import stored_files
from pairveil.site.operations import doctor
from tests import factories
from tests.fakes.llm import FakeLLM
from tests.populated import populate
from tests.servers import Redis, dripping, free_port


@pytest.fixture(autouse=True)
def no_gpu(monkeypatch):
    """The real survey imports torch, which takes seconds."""
    monkeypatch.setattr(doctor, "survey_gpus", lambda: Survey({}, []))


@pytest.fixture
def redis(monkeypatch):
    monkeypatch.setattr("pairveil.core.jobs.broker.DEADLINE_SECONDS", 60)
    with Redis() as server:
        yield server


def problems(report):
    return {
        each["name"]: each["message"] for each in report["checks"] if each["status"] == "problem"
    }


def test_a_new_site_is_well(cli):
    report = cli("doctor")
    assert report["ok"] and not problems(report)


def test_a_missing_broker_and_worker_come_with_their_remedies(cli, settings, redis):
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}/0"
    found = problems(cli("doctor", status=1))
    assert "REDIS_URL" in found["broker"]
    assert "pairveil worker" in found["workers"]
    settings.REDIS_URL = redis.url
    dispatch.sweep(["default"])
    assert cli("doctor")["ok"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("CONFIG SET requirepass secret", "another password"),
        ("CONFIG SET maxmemory 1", "Redis is full"),
        ("ACL SETUSER default -@write", "may not write"),
    ],
)
def test_redis_refusals_are_told_apart_and_fail_no_request(cli, settings, redis, command, cause):
    settings.REDIS_URL = redis.url
    redis.execute(command)
    assert cause in problems(cli("doctor", status=1))["broker"]
    assert not dispatch.announce(Job.objects.create(kind="test", queue="default"))


def test_a_redis_that_drips_is_given_up_on(cli, settings, monkeypatch):
    monkeypatch.setattr("pairveil.core.jobs.broker.DEADLINE_SECONDS", 0.3)
    with dripping(b"$1000000\r\n") as port:
        settings.REDIS_URL = f"redis://127.0.0.1:{port}/0"
        assert "did not answer within" in problems(cli("doctor", status=1))["broker"]


def test_a_gpu_that_torch_cannot_use_is_a_problem(cli, monkeypatch):
    monkeypatch.setattr(doctor, "find_spec", bool)
    monkeypatch.setattr(doctor, "require_supported_versions", bool)
    monkeypatch.setattr(doctor, "survey_gpus", lambda: Survey({}, ["The card is too old."]))
    assert "The card is too old." in problems(cli("doctor", status=1))["training"]


def test_every_lost_file_is_counted(cli, dataset, cast):
    populate(dataset, cast)
    assert cli("doctor")["ok"]
    oldest = dataset.images.earliest("pk").path
    for _ in range(20):
        factories.image(dataset)
    start_upload(dataset, [SimpleUploadedFile("a.jsonl", b"{}")], Options(), cast.admin)
    run_file = next(stored_files("runs/"))
    for name in (oldest, dataset.releases.get().bundle, run_file, next(stored_files("uploads/"))):
        default_storage.delete(name)
    message = problems(cli("doctor", status=1))["storage"]
    assert message.startswith("4 of the files") and oldest in message


def test_another_machines_keys_and_files_are_noticed(cli, settings, dataset):
    cli("doctor")
    settings.AUTHOR_KEY = "another key"
    default_storage.delete(factories.image(dataset).path)
    assert problems(cli("doctor", status=1)).keys() == {"keys", "storage"}


def test_the_llm_endpoint_is_tried(cli, settings):
    with FakeLLM() as llm:
        llm.configure(settings)
        assert cli("doctor")["ok"]
    assert "llm" in problems(cli("doctor", status=1))


def test_a_database_that_is_away_gives_no_traceback(site):
    site.env["DATABASE_URL"] = f"postgres://nobody@127.0.0.1:{free_port()}/none"
    assert "DATABASE_URL" in problems(site.run("doctor", status=1))["database"]
