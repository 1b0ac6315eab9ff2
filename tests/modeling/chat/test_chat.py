"""What may leave the machine, the limits on a call, and each provider's way of saying no."""

import gzip
import json
from contextlib import closing

import pytest

from modeling.chat.client import MAX_REPLY_BYTES, Client
from modeling.chat.completions import read_completion
from modeling.chat.endpoint import Endpoint
from modeling.chat.refusals import Kind
from tests.fakes.llm import Drip, FakeLLM, Reply, anthropic_error, error, gemini_error, says


def outcome_of(reply, seconds=60, text="Hello"):
    with FakeLLM() as llm, closing(Client(Endpoint(llm.url, "m"), seconds)) as client:
        llm.answer = reply
        return client.complete({"messages": [{"role": "user", "content": text}]})


@pytest.mark.parametrize(
    "host, model, is_local",
    [
        ("127.0.0.1:8080", "m", True),
        ("LOCALHOST", "m", True),
        ("[::1]:8080", "m", True),
        ("localhost", "point-cloud-reader:7b", True),
        ("localhost", "m:cloud", False),
        ("localhost", "m:120b-Cloud", False),
        ("localhost", "m-cloud:latest", False),
        ("192.168.1.5", "m", False),
        ("localhost.example.org", "m", False),
        ("127.0.0.1.example.org", "m", False),
        ("127.0.0.1:pw@example.org", "m", False),
    ],
)
def test_only_a_model_that_runs_on_loopback_is_local(host, model, is_local):
    endpoint = Endpoint(f"http://{host}/v1", model, "a-key")
    assert endpoint.is_local is is_local
    assert "pw" not in endpoint.host + endpoint.why_remote and "a-key" not in repr(endpoint)


@pytest.mark.parametrize("word, is_local", [("1", False), ("ture", False), ("0", True), ("", True)])
def test_the_operator_can_declare_loopback_a_proxy(monkeypatch, word, is_local):
    monkeypatch.setenv("PAIRVEIL_LLM_REMOTE", word)
    assert Endpoint("http://127.0.0.1/v1", "m").is_local is is_local


@pytest.mark.parametrize(
    "opening",
    [b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 500 Oops\r\n\r\n", b"HTTP/1.1 200 OK\r\nX-Slow:"],
)
def test_the_deadline_holds_however_the_reply_drips(opening):
    assert "within 0.2 s" in outcome_of(Drip(opening), seconds=0.2).reason


def test_a_call_that_timed_out_hangs_up_so_that_the_server_can_stop():
    with FakeLLM() as llm:
        llm.answer = drip = Drip()
        Client(Endpoint(llm.url, "m"), 1).complete({"messages": []})
        assert drip.hung_up.wait(60)


def test_no_body_is_read_far_past_the_cap():
    huge = "x" * (8 * MAX_REPLY_BYTES)
    assert outcome_of(says(huge)).kind is Kind.TOO_LARGE
    rejected = outcome_of(error(400, message=huge))
    assert rejected.kind is Kind.REJECTED and len(rejected.detail) < 3000
    packed = Reply(gzip.compress(huge.encode()), headers={"Content-Encoding": "gzip"})
    assert "not a chat completion" in outcome_of(packed).reason


@pytest.mark.parametrize(
    "reply, kind, words",
    [
        (anthropic_error("Your credit balance is too low."), Kind.NEEDS_A_PERSON, "credit"),
        (anthropic_error("You reached your API usage limits."), Kind.NEEDS_A_PERSON, "credit"),
        (anthropic_error("Could not process image"), Kind.REJECTED, "rejected"),
        (gemini_error(400, "Please pass a valid API key"), Kind.NEEDS_A_PERSON, "API key"),
        (gemini_error(400, "User location is not supported."), Kind.NEEDS_A_PERSON, "region"),
        (gemini_error(429, "Your prepayment credits are depleted"), Kind.NEEDS_A_PERSON, "credit"),
        (gemini_error(429, "You exceeded your quota, check your billing"), Kind.BUSY, "rate limit"),
        (Reply({"error": "Incorrect API key provided"}, 400), Kind.NEEDS_A_PERSON, "API key"),
        (error(403, 403, "m requires moderation. Your input was flagged"), Kind.FILTERED, "filter"),
        (Reply({"choices": [{"error": {"code": 502}}]}), Kind.FAULT, "502"),
        (Reply([], 400), Kind.REJECTED, "400"),
        (Reply([1]), Kind.FAULT, "not a chat completion"),
    ],
)
def test_refusals_are_told_apart(reply, kind, words):
    refusal = outcome_of(reply)
    assert refusal.kind is kind and words in refusal.reason


def test_a_post_that_the_server_quotes_is_not_taken_for_the_cause():
    post = "My credit balance is too low"
    assert outcome_of(error(400, message=f"Bad input: {post}"), text=post).kind is Kind.REJECTED


def test_geminis_wait_is_read_from_the_body():
    assert outcome_of(gemini_error(429, "Quota", {"links": []}, {"retryDelay": "37s"})).wait == 37


@pytest.mark.parametrize(
    "usage, counted",
    [
        ({"prompt_tokens": 400, "completion_tokens": 24, "total_tokens": 996}, (400, 596)),
        ({"prompt_tokens": 400, "completion_tokens": 596, "total_tokens": 996}, (400, 596)),
        ({"prompt_tokens": 400, "completion_tokens": 24}, (400, 24)),
        ({"prompt_tokens": "many", "completion_tokens": -1}, (0, 0)),
    ],
)
def test_every_token_in_the_total_is_counted_once(usage, counted):
    reply = read_completion(json.dumps(says("Yes", usage=usage).body))
    assert (reply.input_tokens, reply.output_tokens) == counted
