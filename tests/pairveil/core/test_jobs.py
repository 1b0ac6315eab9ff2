from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from curation.models import Dataset
from pairveil.core.errors import Conflict, UserError
from pairveil.core.jobs import dispatch, registry, runner, services
from pairveil.core.jobs.attempt import Attempt, Reschedule, Superseded
from pairveil.core.jobs.models import Job
from tests.factories import run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr(runner, "RETRY_SECONDS", 0)

    def enqueue(function, every=None, **options):
        kind = registry.Kind("test", function, "default", 3, every, when=lambda: True)
        monkeypatch.setitem(registry.kinds(), "test", kind)
        return services.enqueue("test", {"n": 2}, title="A test", **options)

    return enqueue


def finished(job):
    run_jobs()
    job.refresh_from_db()
    return job


def raising(error):
    def function(attempt):
        raise error

    return function


def expire(job):
    Job.objects.filter(pk=job.pk).update(lease_until=timezone.now() - timedelta(seconds=1))


def test_a_job_keeps_its_result_and_progress(start):
    def double(attempt):
        attempt.report("Doubling", 2, 2)
        return {"n": attempt.args["n"] * 2}

    job = finished(start(double))
    assert (job.state, job.result, job.stage, job.done) == ("done", {"n": 4}, "Doubling", 2)


def test_a_job_is_rolled_back_with_its_cause(start):
    with pytest.raises(RuntimeError), transaction.atomic():
        start(dict)
        raise RuntimeError
    assert not Job.objects.exists()


def test_one_key_is_one_job(start):
    assert start(dict, key="same").pk == start(dict, key="same").pk


def test_a_users_mistake_is_final_and_shown(start):
    job = finished(start(raising(UserError("Mend the file."))))
    assert (job.state, job.attempt, job.error) == ("failed", 1, "Mend the file.")


def test_a_job_that_always_crashes_stops_and_quotes_no_data(start):
    job = finished(start(raising(ValueError("a private caption"))))
    assert (job.state, job.attempt) == ("failed", 3)
    assert "ValueError" in job.error and "caption" not in job.error


def test_rescheduling_waits_and_is_no_failure(start):
    job = finished(start(raising(Reschedule(600, "Rate limited"))))
    assert (job.state, job.failures, job.stage) == ("queued", 0, "Rate limited")
    assert job.run_after > timezone.now() + timedelta(seconds=500)


def test_only_the_attempt_that_holds_the_lease_can_write(start):
    job = start(lambda attempt: {"by": attempt.job.attempt})
    stalled = runner.claim(job.pk)
    expire(job)
    dispatch.recover_lost()
    assert finished(job).result == {"by": 2}

    runner.run_claimed(stalled)
    with pytest.raises(Superseded), Attempt(stalled).transaction():
        Dataset.objects.create(name="late")
    assert finished(job).result == {"by": 2}
    assert not Dataset.objects.exists()


def test_a_job_that_kills_every_worker_is_given_up(start):
    job = start(dict)
    while runner.claim(job.pk):
        expire(job)
        dispatch.recover_lost()
    assert (finished(job).state, job.attempt) == ("failed", 3)


def test_a_cancelled_job_stops_at_its_next_report_and_can_be_retried(start):
    def cancelled_once(attempt):
        if attempt.job.attempt == 1:
            services.cancel(attempt.job)
        attempt.report("Working")

    job = finished(start(cancelled_once))
    assert job.state == "cancelled"
    services.retry(job)
    assert finished(job).state == "done"
    with pytest.raises(Conflict):
        services.retry(job)


def test_an_attended_job_is_kept_for_the_command_that_waits(start):
    job = start(lambda attempt: {"here": True}, attended=True)
    assert not runner.run_job(job.pk)
    assert services.wait_for(job).result == {"here": True}


def test_a_scheduled_job_starts_once_a_period(start):
    start(dict, every=timedelta(days=1)).delete()
    dispatch.sweep(["default"])
    dispatch.sweep(["default"])
    assert Job.objects.filter(kind="test").count() == 1


def test_a_queue_without_a_worker_is_noticed(start):
    job = start(dict)
    dispatch.sweep(["llm"])
    assert job.lacks_worker
    dispatch.sweep(["default", "llm"])
    assert not job.lacks_worker


@pytest.mark.django_db(transaction=True)
def test_of_eight_claims_at_once_one_wins(start):
    job = start(dict)

    def claim(_):
        try:
            return runner.claim(job.pk)
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert sum(each is not None for each in pool.map(claim, range(8))) == 1
