"""What a run does when a call fails."""

from datetime import timedelta
from email.utils import format_datetime

import pytest
from django.utils import timezone

from annotations.llm import runs
from annotations.models import Proposal, ProposalRun, Reply
from pairveil.core.jobs import runner
from pairveil.core.jobs.models import Job
from tests import factories
from tests.fakes.llm import (
    Drip,
    FakeLLM,
    anthropic_error,
    error,
    gemini_error,
    gemini_filtered,
    says,
    valid_answer,
)
from tests.fakes.llm import Reply as FakeReply

GOOD = '{"sex": {"state": "empty"}}'


@pytest.fixture
def record(dataset):
    return factories.record(dataset)


@pytest.mark.parametrize(
    "reply, why",
    [
        (says(None, refusal="I cannot help with that."), "refused: I cannot help"),
        (says(""), "was empty"),
        (says(None), "was empty"),
        (FakeReply({"choices": []}), "was empty"),
        (says(GOOD, finish_reason="content_filter"), "content filter"),
        (error(400, "content_policy_violation"), "content filter"),
        (error(400, "invalid_prompt"), "content filter"),
        (gemini_filtered(), "content filter"),
    ],
)
def test_a_final_failure_says_why_and_is_not_asked_again(record, llm, cli, reply, why):
    llm.script = [reply]
    assert cli("propose", status=1)["failed"] == 1
    failed = record.proposals.get(content__isnull=True)
    assert why in failed.failure
    assert cli("propose")["proposed"] == 0 and len(llm.requests) == 1
    assert cli("propose", "--retry-failed")["proposed"] == 1


def test_a_cut_off_reply_is_asked_once_more_with_a_higher_cap(dataset, record, llm, cli):
    factories.record(dataset)
    cut = says('{"location": {', finish_reason="length")
    llm.script = [cut, valid_answer, cut, cut]
    result = cli("propose", "--concurrency", 1, status=1)
    assert (result["proposed"], result["failed"]) == (1, 1)
    assert [each.body["max_completion_tokens"] for each in llm.requests] == [1500, 6000] * 2


@pytest.mark.parametrize(
    "text", ["I see a cat.", '{"sex": {"state"', '{"sex": {"hardness": 9}}', "\0\ud800", "[" * 9999]
)
def test_an_unreadable_reply_is_saved_and_retried_a_bounded_number_of_times(record, llm, cli, text):
    llm.answer = says(text)
    assert cli("propose", status=1)["calls"] == 3
    failed = record.proposals.get()
    assert failed.replies.count() == 3 and failed.raw_reply and "be read" in failed.failure
    assert "could not be used" in llm.requests[1].text


def test_a_fenced_reply_costs_no_second_call(record, llm, cli):
    llm.answer = says(f"Here you are:\n```json\n{GOOD}\n```")
    assert (cli("propose")["proposed"], len(llm.requests)) == (1, 1)


@pytest.mark.parametrize(
    "reply, advice",
    [
        (error(429, "insufficient_quota"), "insufficient_quota"),
        (error(400, "billing_hard_limit_reached"), "billing"),
        (error(402), "credit"),
        (anthropic_error("Your credit balance is too low to access the Anthropic API."), "credit"),
        (gemini_error(400, "API key not valid. Please pass a valid API key."), "OPENAI_API_KEY"),
        (error(401, "invalid_api_key", "Incorrect key: fake-key"), "OPENAI_API_KEY"),
        (error(404, "model_not_found"), "PAIRVEIL_LLM_MODEL"),
    ],
)
def test_what_only_a_person_can_mend_pauses_the_run(dataset, cast, llm, cli, reply, advice):
    for _ in range(3):
        factories.record(dataset)
    llm.script = [valid_answer, reply]
    result = cli("propose", "--concurrency", 1, status=1)
    assert (result["state"], result["proposed"], result["failed"]) == ("paused", 1, 0)
    assert advice in result["reason"] and "fake-key" not in result["reason"]
    assert len(llm.requests) == 2

    runs.resume(ProposalRun.objects.get(), cast.admin)
    factories.run_jobs()
    run = runs.runs_of(dataset).get()
    assert (run.state, run.proposed, run.calls) == ("done", 3, 3)


def test_a_redirect_is_not_followed(record, llm, cli):
    with FakeLLM() as elsewhere:
        llm.answer = FakeReply({}, 307, {"Location": f"{elsewhere.url}/chat/completions"})
        assert "redirects" in cli("propose", status=1)["reason"]
    assert not elsewhere.requests


def test_a_local_endpoint_is_not_reached_through_a_proxy(record, llm, cli, monkeypatch):
    with FakeLLM() as proxy:
        for name, value in {"http_proxy": proxy.url.removesuffix("/v1"), "no_proxy": ""}.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        cli("propose")
    assert (len(proxy.requests), len(llm.requests)) == (0, 1)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_reschedules_the_job_however_long_it_is(dataset, record, llm, as_date):
    later = timezone.now() + timedelta(seconds=600)
    llm.script = [error(429, retry_after=format_datetime(later) if as_date else 600)]
    run = runs.start(runs.plan(dataset), None)
    runner.run_job(run.job_id)
    job = Job.objects.get()
    assert (job.state, job.failures, len(llm.requests)) == ("queued", 0, 1)
    assert abs(job.run_after - later) < timedelta(seconds=60)
    assert "rate limit" in ProposalRun.objects.get().reason


@pytest.mark.parametrize(
    "reply",
    [
        error(429, retry_after="soon"),
        error(500),
        FakeReply(b"<html>Bad gateway</html>", 502),
        FakeReply(b"<html>Sign in</html>"),
        FakeReply({"error": {"code": 503, "message": "upstream"}}),
    ],
)
def test_a_passing_fault_is_ridden_out(record, llm, cli, reply):
    llm.script = [reply] * 3
    result = cli("propose")
    assert (result["proposed"], result["calls"], len(llm.requests)) == (1, 1, 4)


def test_a_reply_that_never_ends_times_out_and_is_asked_again(record, llm, cli, settings):
    settings.LLM_TIMEOUT = 1
    llm.script = [Drip()]
    result = cli("propose")
    assert result["proposed"] == 1 and result["unanswered"] >= 1


def test_a_huge_reply_is_dropped_and_billed_and_not_asked_again(record, llm, cli):
    llm.answer = says("x" * 30_000_000)
    result = cli("propose", status=1)
    assert (result["failed"], result["output_tokens"], len(llm.requests)) == (1, 1500, 1)
    failed = record.proposals.get()
    assert "over 1 MiB" in failed.failure and not failed.raw_reply and not Reply.objects.exists()


def test_a_record_that_breaks_the_server_holds_up_no_other(dataset, llm, cli):
    poison = factories.record(dataset, caption="poison")
    factories.record(dataset), factories.record(dataset)
    llm.answer = lambda r: error(500, message="poison") if "poison" in r.text else valid_answer(r)
    result = cli("propose", "--concurrency", 1, status=1)
    assert (result["state"], result["proposed"], result["failed"]) == ("done", 2, 1)
    assert "(500). poison" in poison.proposals.get().failure
    assert "poison" not in str(list(Job.objects.values()))


def test_an_endpoint_that_is_down_pauses_the_run_and_fails_no_record(record, llm, cli, settings):
    with FakeLLM() as gone:
        gone.configure(settings)
    result = cli("propose", status=1)
    assert (result["state"], result["failed"]) == ("paused", 0)
    assert "cannot be reached" in result["reason"]


def test_a_run_falls_back_to_json_mode_then_text_and_remembers(dataset, record, llm, cli):
    factories.record(dataset)
    llm.answer = lambda r: error(400) if "response_format" in r.body else valid_answer(r)
    assert cli("propose", "--concurrency", 1)["proposed"] == 2
    formats = [each.body.get("response_format", {}).get("type") for each in llm.requests]
    assert formats == ["json_schema", "json_object", None, None]
    assert '"certainty": 1-5' in llm.requests[-1].text


@pytest.mark.parametrize("field", ["max_completion_tokens", "store"])
def test_a_field_that_the_server_refuses_is_changed_and_the_schema_kept(record, llm, cli, field):
    refusal = error(400, message=f"Unsupported parameter: '{field}'")
    llm.answer = lambda r: refusal if field in r.body else valid_answer(r)
    cli("propose")
    assert len(llm.requests) == 2 and llm.requests[1].schema


def test_the_name_of_the_cap_is_a_setting(record, llm, cli, settings):
    settings.LLM_CAP_NAME = "max_tokens"
    cli("propose")
    assert {"max_tokens", "max_completion_tokens"} & llm.requests[0].body.keys() == {"max_tokens"}


def test_one_rejected_record_does_not_cost_the_others_their_schema(dataset, llm, cli):
    factories.record(dataset, caption="overlong"), factories.record(dataset)
    too_long = error(400, "context_length_exceeded", "Too many tokens.")
    llm.answer = lambda r: too_long if "overlong" in r.text else valid_answer(r)
    result = cli("propose", "--concurrency", 1, status=1)
    assert "Too many tokens." in result["failures"][0]["reason"]
    assert result["proposed"] == 1 and llm.requests[-1].schema


@pytest.mark.parametrize("reply", [error(400, message="No images."), says("Cat.")])
def test_a_model_that_is_unfit_pauses_the_run(dataset, llm, cli, monkeypatch, reply):
    monkeypatch.setattr("annotations.llm.worker.MAX_UNUSABLE_IN_A_ROW", 2)
    for _ in range(3):
        factories.record(dataset)
    llm.answer = reply
    result = cli("propose", "--concurrency", 1, status=1)
    assert (result["state"], result["failed"]) == ("paused", 2)
    assert Proposal.objects.count() == 2


def test_a_worker_with_another_endpoint_sends_nothing(dataset, record, llm, settings):
    run = runs.start(runs.plan(dataset), None)
    settings.LLM_MODEL = "a-dearer-model"
    runner.run_job(run.job_id)
    assert "not set to this run's endpoint" in ProposalRun.objects.get().reason
    assert not llm.requests


def test_a_failed_question_does_not_fail_the_labels(dataset, llm, cli):
    factories.record(dataset, question="")
    llm.answer = lambda r: says("") if r.agent == "utility" else valid_answer(r)
    result = cli("propose")
    assert (result["proposed"], result["questions"], result["failed"]) == (1, 0, 0)
    assert len(result["failures"]) == 1
