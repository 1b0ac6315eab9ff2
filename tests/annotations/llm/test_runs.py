"""Limits, budgets, pauses and crashes: no call is paid for twice."""

import signal
import threading
import time
from collections import Counter
from itertools import pairwise

import pytest
from django.db import connection

from annotations.llm import ledger, runs, worker
from annotations.models import Proposal, ProposalRun, Reply, RunItem
from pairveil.core.errors import Conflict
from pairveil.core.jobs import runner
from pairveil.core.jobs import services as jobs
from tests import factories
from tests.fakes.llm import Drip, says, valid_answer
from tests.site import Site, wait_until

PRICES = ("--input-price", 10, "--output-price", 10)


def records(dataset, count):
    return [factories.record(dataset, caption=f"post {number}") for number in range(count)]


def asked(llm):
    return Counter(request.parts[-2]["text"] for request in llm.requests)


def in_background(run):
    def work():
        runner.run_job(run.job_id)
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    return thread


def test_the_estimate_sends_nothing_and_learns_from_earlier_runs(dataset, llm, cli):
    records(dataset, 4), factories.record(dataset, question="")
    guess = cli("propose", "--estimate")["estimate"]
    assert (guess["records"], guess["calls"], guess["cost"]) == (5, 6, None)
    assert not guess["measured"] and not llm.requests and not ProposalRun.objects.exists()
    cli("propose", "--limit", 1)
    known = cli("propose", "--estimate", "--limit", 2, *PRICES)["estimate"]
    assert (known["measured"], known["input_tokens"], known["cost"]) == (True, 2000, 0.022)


def test_calls_overlap_up_to_the_limit(dataset, llm, cli):
    records(dataset, 6)
    together = threading.Barrier(3, timeout=60)
    llm.answer = lambda request: (together.wait(), valid_answer(request))[1]
    assert cli("propose", "--concurrency", 3)["proposed"] == 6
    assert llm.most_at_once == 3


def test_calls_are_spaced_by_the_rate_limit(dataset, llm, cli, monkeypatch):
    records(dataset, 3)
    slots, send = [], worker.Proposer._send

    def watched(self, call):
        slots.append(time.monotonic())
        send(self, call)

    monkeypatch.setattr(worker.Proposer, "_send", watched)
    assert cli("propose", "--per-minute", 300)["proposed"] == 3
    assert min(later - earlier for earlier, later in pairwise(slots)) >= 0.2


def test_a_budget_is_not_passed_and_can_be_raised(dataset, cast, llm, cli):
    records(dataset, 8)
    result = cli("propose", "--budget", 0.06, *PRICES, status=1)
    assert result["state"] == "paused" and "budget" in result["reason"]
    assert 0 < result["cost"] <= 0.06 and result["calls"] == len(llm.requests) < 8
    runs.resume(ProposalRun.objects.get(), cast.admin, budget=1)
    factories.run_jobs()
    assert runs.runs_of(dataset).get().proposed == len(llm.requests) == 8


def test_thinking_that_is_counted_only_in_the_total_spends_the_budget(dataset, llm, cli):
    records(dataset, 8)
    usage = {"prompt_tokens": 400, "completion_tokens": 24, "total_tokens": 2400}
    llm.answer = says({"sex": None}, usage=usage)
    result = cli("propose", "--budget", 0.1, *PRICES, status=1)
    assert result["input_tokens"] + result["output_tokens"] == 2400 * len(llm.requests)
    assert 0 < result["cost"] <= 0.1


def test_a_budget_needs_prices(dataset, llm, cli):
    assert "prices" in cli("propose", "--budget", 1, status=1)["error"]


def test_a_server_that_reports_no_usage_still_spends_the_budget(dataset, llm, cli):
    records(dataset, 1)
    llm.answer = says({"sex": None}, usage=None)
    assert cli("propose", *PRICES)["cost"] > 0.01


def test_the_reply_is_stored_before_it_is_read(dataset, llm, cli, monkeypatch):
    records(dataset, 1)
    with monkeypatch.context() as patch:
        patch.setattr("annotations.llm.decisions.read_labels", lambda *_: 1 / 0)
        assert cli("propose", status=1)["state"] == "paused"
    assert Reply.objects.filter(proposal=None).count() == 1
    assert cli("propose")["proposed"] == 1
    assert len(llm.requests) == 1


@pytest.mark.parametrize("stop", [runs.pause, runs.cancel])
def test_stopping_keeps_the_calls_under_way(transactional_db, dataset, cast, llm, stop):
    records(dataset, 5)
    gate = threading.Event()
    llm.answer = lambda request: (gate.wait(60), valid_answer(request))[1]
    run = runs.start(runs.plan(dataset, concurrency=2), cast.admin)
    thread = in_background(run)
    wait_until(lambda: len(llm.requests) == 2)
    stop(ProposalRun.objects.get())
    gate.set()
    thread.join()
    assert Proposal.objects.count() == len(llm.requests) == 2
    assert not RunItem.objects.exclude(holder=None).exists()

    if stop is runs.pause:
        runs.resume(ProposalRun.objects.get(), cast.admin)
    else:
        with pytest.raises(Conflict):
            runs.resume(ProposalRun.objects.get(), cast.admin)
        jobs.retry(run.job)
    factories.run_jobs()
    assert len(llm.requests) == len(asked(llm)) == (5 if stop is runs.pause else 2)


@pytest.mark.parametrize("limit, expected", [(None, 15), (4, 12)])
def test_runs_at_once_never_share_a_record(transactional_db, dataset, llm, limit, expected):
    records(dataset, 15)
    llm.delay = 0.05
    started = [runs.start(runs.plan(dataset, limit=limit), None) for _ in range(3)]
    for thread in [in_background(run) for run in started]:
        thread.join()
    assert len(llm.requests) == len(asked(llm)) == Proposal.objects.count() == expected
    assert {(run.state, run.job.failures) for run in runs.runs_of(dataset)} == {("done", 0)}


def test_a_hold_outlasts_its_lease_while_the_call_does(transactional_db, dataset, llm, monkeypatch):
    records(dataset, 1)
    monkeypatch.setattr(ledger, "MAX_HOLD", ledger.MAX_HOLD / 50)
    gate = threading.Event()
    llm.answer = lambda request: (gate.wait(60), valid_answer(request))[1]
    thread = in_background(runs.start(runs.plan(dataset), None))
    wait_until(lambda: llm.requests)
    first = RunItem.objects.get().lease_until
    wait_until(lambda: RunItem.objects.get().lease_until > first + ledger.MAX_HOLD)
    gate.set()
    thread.join()
    assert Proposal.objects.count() == 1


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_after_a_kill_or_ctrl_c_only_the_unanswered_call_is_made_again(tmp_path, llm, stop):
    (tmp_path / "a.jpg").write_bytes(factories.jpeg())
    line = '{"datapoint": {"image_id": "p%d", "image_url": "a.jpg", "caption": "post %d"}}\n'
    (tmp_path / "posts.jsonl").write_text("".join(line % (n, n) for n in range(3)))
    llm.script = [valid_answer] * 3 + [Drip()]
    with Site(tmp_path / "site", PAIRVEIL_JOB_LEASE_SECONDS="4", **llm.env) as site:
        site.run("import", tmp_path / "posts.jsonl")
        process = site.start("propose", "--concurrency", 1)
        wait_until(lambda: len(llm.requests) == 4)
        process.send_signal(stop)
        process.wait(90)
        result = site.run("propose")
    assert (result["proposed"], result["questions"], len(llm.requests)) == (1, 2, 7)
