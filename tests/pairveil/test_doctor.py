from django.core.files.storage import default_storage

from pairveil.jobs import dispatch
from tests import factories
from tests.fakes.llm import FakeLLM
from tests.servers import free_port


def problems(report):
    return {
        each["name"]: each["message"] for each in report["checks"] if each["status"] == "problem"
    }


def test_a_new_site_is_well(cli):
    report = cli("doctor")
    assert report["ok"] and not problems(report)


def test_a_missing_broker_and_worker_come_with_their_remedies(cli, settings):
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}/0"
    found = problems(cli("doctor", status=1))
    assert "REDIS_URL" in found["broker"]
    assert "pairveil worker" in found["workers"]
    dispatch.sweep(["default"])
    assert "workers" not in problems(cli("doctor", status=1))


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
