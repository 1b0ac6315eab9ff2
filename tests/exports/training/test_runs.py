import json
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from curation.erasure.services import erase_records
from exports.models import TrainingRun
from exports.releases.options import Options
from exports.releases.services import export_now
from exports.training.results import figures_of
from exports.training.services import start_run, why_unsuitable
from pairveil.core.accounts.models import AccessEvent
from pairveil.core.errors import UserError
from pairveil.core.jobs import runner
from pairveil.core.jobs.models import Job
from pairveil.core.launcher import machine
from tests import factories
from tests.exports.training.finished import finished_run
from tests.modeling.releases import noise

RUNS = "/api/v1/datasets/main/runs"


@pytest.fixture
def researcher(api, cast):
    return api(cast.researcher)


@pytest.fixture
def start(researcher, release):
    def post(method="tgap", **options):
        reply = researcher.post(RUNS, {"release": "v1", "method": method, **options})
        assert reply.status_code == 202, reply.json()
        return f"{RUNS}/{reply.json()['id']}"

    return post


def stored(home):
    return sorted(path.name for path in (home / "files/runs").rglob("*") if path.is_file())


def test_seeds_are_jobs_of_their_own_and_are_merged(start, researcher, trainer, home):
    url = start(methods=["hardened", "gaussian"], settings={"epochs": "3", "decay": False})
    assert list(Job.objects.values_list("queue", "args__seed")) == [("gpu", 0), ("gpu", 1)]
    factories.run_jobs()

    assert [call.seeds for call in trainer.calls] == [[0], [1], [0, 1]]
    for call in trainer.calls:
        assert call.methods == ["hardened", "gaussian"]
        assert dict(call.set) == {"epochs": "3", "decay": "False"}
    run = researcher.get(url).json()
    assert run["state"] == "done"
    assert [row["name"] for row in run["figures"]["rows"]][:3] == [
        "identity",
        "hardened",
        "gaussian",
    ]
    metrics = json.loads(researcher.get(f"{url}/files/metrics.json").getvalue())
    assert metrics["merged"] == ["seed-0", "seed-1"]
    kept = [
        "examples.html",
        "metrics.json",
        "report.html",
        *(
            f"seed-{seed}-{name}"
            for seed in (0, 1)
            for name in ("identity.attacker", "tgap.attacker", "tgap.safetensors")
        ),
        "tables-summary.csv",
    ]
    assert stored(home) == run["files"] == kept
    assert not list((home / "work").iterdir())


def test_a_device_takes_one_run_at_a_time(start, trainer):
    trainer.devices = {"gpu-a": "cuda:0", "gpu-b": "cuda:1"}
    start(), start("privlex")
    waiting = list(Job.objects.order_by("pk").values_list("pk", flat=True))
    trainer.during = lambda args: waiting and runner.run_job(waiting.pop(0))
    trainer.during(None)
    assert [call.device for call in trainer.calls] == ["cuda:0", "cuda:1"]
    put_off = Job.objects.get(args__seed=None, stage__contains="free the device")
    assert (put_off.state, put_off.failures) == ("queued", 0)

    Job.objects.update(run_after=timezone.now())
    factories.run_jobs()
    assert [run.state for run in TrainingRun.objects.all()] == ["done", "done"]


def test_a_worker_without_the_ml_extra_says_so(start, researcher, monkeypatch):
    monkeypatch.setattr(machine, "find_spec", lambda name: None)
    url = start("privlex")
    factories.run_jobs()
    run = researcher.get(url).json()
    assert run["state"] == "failed"
    assert "has no ml extra" in run["steps"][0]["error"]


def test_cancel_keeps_finished_seeds_for_another_try(start, researcher, trainer):
    url = start()
    trainer.during = lambda args: args.seeds == [1] and researcher.post(f"{url}/cancel")
    factories.run_jobs()
    run = researcher.get(url).json()
    assert [run["state"], *(step["state"] for step in run["steps"])] == [
        *("cancelled", "done", "cancelled")
    ]
    trainer.during = lambda args: None
    assert researcher.post(f"{url}/retry").json()["state"] == "queued"
    factories.run_jobs()
    assert [call.seeds for call in trainer.calls] == [[0], [1], [1], [0, 1]]
    assert researcher.post(f"{url}/retry").status_code == 409


def test_a_step_that_runs_again_after_its_commit_changes_nothing(start, trainer, home):
    start()
    factories.run_jobs()
    before = stored(home), TrainingRun.objects.get().finished_at
    Job.objects.update(state="queued")
    factories.run_jobs()
    assert (stored(home), TrainingRun.objects.get().finished_at) == before
    assert len(trainer.calls) == Job.objects.count() == 3


def test_delete_removes_files_and_is_for_the_owner_or_an_admin(
    start, api, cast, trainer, home, django_capture_on_commit_callbacks
):
    def fail(args):
        if args.seeds == [1]:
            raise UserError("No.")

    url, trainer.during = start(), fail
    factories.run_jobs()
    assert stored(home) and list((home / "work").iterdir())
    colleague = api(factories.person(cast.researcher.memberships.get().dataset, "b", "researcher"))
    assert colleague.delete(url).status_code == colleague.post(f"{url}/cancel").status_code == 403
    with django_capture_on_commit_callbacks(execute=True):
        assert api(cast.admin).delete(url).status_code == 204
    assert not stored(home) and not list((home / "work").iterdir())


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"release": "v9"}, "release"),
        ({"seeds": [7]}, "seeds"),
        ({"methods": ["magic"]}, "methods.0"),
        ({"settings": {"epochs": 0}}, "settings"),
        ({"settings": {"colour": [1]}}, "settings"),
        ({"model": "--help"}, "model"),
        ({"model": "/a/folder"}, "model"),
        ({"model": "mine:Mine"}, "model"),
        ({"trials": 5}, "trials"),
        ({"method": "privlex", "concepts": "name\nDog\nDog"}, "concepts"),
    ],
)
def test_bad_choices_are_refused_before_they_queue(researcher, release, body, field):
    reply = researcher.post(RUNS, {"release": "v1", "method": "tgap"} | body)
    assert (reply.status_code, reply.json()["errors"][0]["field"]) == (400, field)
    assert not Job.objects.exists()


def test_an_unsuitable_release_says_why(dataset, cast, pages, researcher):
    factories.reviewed(dataset, cast.annotator)
    export_now(dataset, "v1", Options())
    export_now(dataset, "bare", Options(images=False))
    page = pages(cast.researcher).get("/d/main/releases/v1/").text
    assert "Train TGAP" in page and "Train PrivLEX" not in page
    assert "needs both private and public images" in page
    reply = researcher.post(RUNS, {"release": "bare", "method": "tgap"})
    assert "holds no images" in reply.json()["errors"][0]["message"]


def test_the_form_starts_privlex_with_an_uploaded_list(release, pages, cast, trainer):
    lists = []
    trainer.during = lambda args: lists.append(Path(args.concepts).read_text("utf-8"))
    upload = SimpleUploadedFile("mine.csv", "name\nCafé\n".encode("utf-16"))
    form = {"preset": "paper", "trials": 7, "concepts": upload}
    client = pages(cast.researcher)
    page = client.post("/d/main/training/new/v1/?method=privlex", form).url
    factories.run_jobs()
    assert (trainer.calls[0].preset, trainer.calls[0].trials, lists) == (
        "paper",
        7,
        ["name\nCafé\n"],
    )
    assert "0.61 to 0.79" in client.get(page).text


def test_a_report_may_use_its_style_and_no_script(release, pages, cast):
    run, client = finished_run(release), pages(cast.researcher)
    reply = client.get(f"{run.get_absolute_url()}report/")
    policy = reply["Content-Security-Policy"]
    assert reply["Content-Type"] == "text/html" and b"<h1>Report" in reply.getvalue()
    assert "default-src 'none'" in policy and "style-src 'unsafe-inline'" in policy
    assert "script-src" not in policy
    assert AccessEvent.objects.filter(detail=f"{run}: report.html").exists()
    assert client.get(f"{run.get_absolute_url()}files/log.txt").status_code == 404


def test_compare_shows_the_chosen_runs_and_warns_of_other_data(release, dataset, pages, cast):
    first, second = finished_run(release, "tgap"), finished_run(release, "tgap")
    third = finished_run(export_now(dataset, "v2", Options()), "tgap")
    client = pages(cast.researcher)
    page = client.get("/d/main/training/compare/", {"run": [first.pk, second.pk, "x"]}).text
    assert str(first) in page and str(second) in page and str(third) not in page
    assert "± 0.125" in page and "different data" not in page
    assert "different data" in client.get("/d/main/training/compare/").text


def test_the_page_shows_each_attribute_and_why_one_has_no_attacker(release, pages, cast):
    run = finished_run(release, "tgap")
    attacked = {"strongest": {"by_attribute": {"home_town": {"balanced_accuracy": 0.875}}}}
    figures = {"attackers": {"fresh": attacked}}
    figures["by_attribute"] = {"home_town": {"p_cont": 0.125}, "age": {"p_cont": 0.375}}
    metrics = {"model": "m", "methods": {"tgap": figures}, "blank_image": {}}
    metrics |= {"chance": {"p_cont": 0, "attacker_ba": 0.5}, "notes": ["No attacker for age."]}
    run.figures = figures_of("tgap", metrics)
    run.save()
    page = pages(cast.researcher).get(run.get_absolute_url()).text
    assert all(
        each in page for each in ("Home town: TGAP", "0.875", "0.375", "No attacker for age")
    )


def test_the_leaderboard_ranks_runs_that_can_be_compared(release, dataset, pages, cast, trainer):
    def finished(**chosen):
        run = start_run(release, "tgap", chosen, None, "admin")
        factories.run_jobs()
        return TrainingRun.objects.get(pk=run.pk)

    client, url = pages(cast.researcher), "/d/main/training/leaderboard/v1/"
    assert "Nothing to rank" in client.get(url).text
    other, lost = finished(model="other/model"), finished()
    finished(methods=["hardened"])
    newest = finished()
    default_storage.delete(f"{lost.result.folder}/metrics.json")
    page = client.get(url).text
    assert all(each in page for each in ("Hardened", "<svg", "not in the file store"))
    assert "It has another model (other/model, against default/model)." in page
    assert "Hardened" not in client.get(url, {"run": other.pk}).text
    assert len(client.get(url, {"format": "csv"}).text.splitlines()) == 4
    assert "tables-summary.csv" in client.get(newest.get_absolute_url()).text
    sheet = client.get(f"{newest.get_absolute_url()}report/?examples")
    assert "sandbox" in sheet["Content-Security-Policy"] and sheet.getvalue()
    assert AccessEvent.objects.filter(detail=f"{newest}: examples.html").exists()

    erase_records(dataset, [dataset.records.first().pk])
    release.refresh_from_db()
    assert "may still rest on them" in client.get(url).text
    finished()
    assert "erased from the release between the two" in client.get(url).text


def test_labelled_records_with_no_question_are_split_and_can_train(cli, export, tmp_path, dataset):
    with (tmp_path / "places.jsonl").open("w") as file:
        for n in range(5):
            noise(n).save(tmp_path / f"{n}.png")
            label = {"location": {"estimate": "France", "hardness": 1, "certainty": 5}}
            datapoint = {"image_id": str(n), "image_url": f"{n}.png", "source": "synthetic"}
            print(json.dumps({"datapoint": datapoint, "label": label}), file=file)
    cli("import", tmp_path / "places.jsonl", "--reviewed")
    assert len(export("v1").sides()) == 5
    assert not why_unsuitable(dataset.releases.get(), "tgap")
    assert len(export("v1", "--profile", "public").sides()) == 5
