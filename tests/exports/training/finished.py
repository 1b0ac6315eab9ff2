from exports.releases.options import Options
from exports.releases.services import export_now
from exports.training.services import start_run
from tests import factories
from tests.fakes.trainer import FakeTrainer


def trainable_release(dataset, user, name="v1"):
    """A release that suits both methods, with the seeds 0 and 1."""
    for number in range(6):
        factories.reviewed(dataset, user, private=number % 2 == 0)
    return export_now(dataset, name, Options(seeds=(0, 1)))


def finished_run(release, method="privlex", user=None):
    with FakeTrainer():
        run = start_run(release, method, {}, user, "admin")
        factories.run_jobs()
    run.refresh_from_db()
    assert run.finished_at
    return run
