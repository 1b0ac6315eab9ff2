import pytest

from curation.erasure.services import erase_records, finish
from exports.models import TrainingRun
from exports.releases.options import Options
from exports.releases.services import export_now
from exports.training import services
from pairveil.core.jobs import runner
from pairveil.core.jobs.models import Job
from tests import factories
from tests.exports.training.finished import finished_run

pytestmark = pytest.mark.django_db(transaction=True)
MARKER = "marker-5d1e"


@pytest.fixture
def marked(dataset, cast, release):
    """A record that is in the release v2, and not in v1."""
    record = factories.reviewed(dataset, cast.annotator)
    record.review.question = f"Is this {MARKER}?"
    record.review.save()
    return record, export_now(dataset, "v2", Options(seeds=(0, 1)))


def holding_marker(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if MARKER.encode() in path.read_bytes()]


def cached(home, record):
    path = home / "cache/tokens/model" / f"{record.image.stored_sha256}.safetensors"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(MARKER if record.review.question.endswith(f"{MARKER}?") else "kept")
    return path


def test_a_finished_run_is_marked_and_scrubbed(marked, release, dataset, home, pages, cast):
    record, holding = marked
    run, other = finished_run(holding, "tgap"), finished_run(release, "tgap")
    cached(home, record)
    innocent = cached(home, dataset.records.exclude(pk=record.pk).first())
    assert {"report.html", "examples.html", "metrics.json"} < {
        path.name for path in holding_marker(home)
    }

    erase_records(dataset, [record.pk])
    assert holding_marker(home) == [] and innocent.exists()
    client = pages(cast.researcher)
    assert "Records were erased" in client.get(run.get_absolute_url()).text
    assert "Records were erased" not in client.get(other.get_absolute_url()).text
    assert b"<h1>Report</h1><p" in client.get(f"{run.get_absolute_url()}report/").getvalue()
    assert b"rug" in client.get(f"{other.get_absolute_url()}report/").getvalue()


def test_a_report_is_held_back_by_an_erasure_that_was_killed_at_its_start(
    marked, dataset, pages, cast
):
    record, holding = marked
    report = f"{finished_run(holding, 'tgap').get_absolute_url()}report/"
    dataset.owed_erasures.create(record_ids=[record.pk])
    held = pages(cast.researcher).get(report, follow=True)
    assert "still being removed" in held.text and MARKER not in held.text

    assert finish(dataset)
    assert MARKER.encode() not in pages(cast.researcher).get(report).getvalue()


def test_an_erasure_during_a_run_stops_it_and_leaves_nothing(marked, dataset, cast, home, trainer):
    record, holding = marked
    run = services.start_run(holding, "tgap", {}, cast.admin, "admin")

    def erase_then_write(args):
        if args.seeds == [1]:
            erase_records(dataset, [record.pk])
            assert holding_marker(home) == []
            cached(home, record)
            (args.out / "seed-1").mkdir(parents=True)
            (args.out / "seed-1/tgap.json").write_text(MARKER)

    trainer.during = erase_then_write
    factories.run_jobs()
    run = TrainingRun.objects.get()
    assert (run.state, run.records_erased, holding_marker(home)) == ("cancelled", True, [])

    trainer.during = lambda args: None
    again = services.try_again(run, cast.admin)
    factories.run_jobs()
    again.refresh_from_db()
    assert (again.state, again.records_erased, holding_marker(home)) == ("done", False, [])


def test_another_machine_forgets_at_its_next_run(
    marked, release, dataset, settings, home, tmp_path, trainer
):
    record, holding = marked
    settings.PAIRVEIL_HOME = tmp_path
    services.start_run(holding, "privlex", {}, None, "admin")
    trainer.during = lambda args: 1 / 0
    runner.run_job(Job.objects.get().pk)
    cached(tmp_path, record)

    settings.PAIRVEIL_HOME = home
    erase_records(dataset, [record.pk])
    assert {path.parts[len(tmp_path.parts)] for path in holding_marker(tmp_path)} == {
        "cache",
        "work",
    }
    settings.PAIRVEIL_HOME = tmp_path
    finished_run(release)
    assert holding_marker(tmp_path) == []
