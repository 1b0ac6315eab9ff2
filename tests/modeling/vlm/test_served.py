"""`score endpoint` against a loopback server."""

import base64
import json
import signal

import pytest
from PIL import Image

from modeling.vlm import served
from tests.fakes.llm import Drip, FakeLLM, error, gemini_filtered, says
from tests.modeling.records import command
from tests.modeling.releases import noise, record, write_release
from tests.site import Site, wait_until


@pytest.fixture
def llm():
    with FakeLLM() as server:
        server.answer = lambda asked: says("Guess: Oslo" if "Guess" in asked.text else "Crimson")
        yield server


@pytest.fixture
def release(tmp_path):
    exif = Image.Exif()
    exif[0x010F] = "Secret camera"
    noise(0).save(tmp_path / "photo.jpg", exif=exif)
    records = [record("a", location="Oslo, Norway"), record("b", location="Lima, Peru")]
    records[1]["datapoint"]["source"] = "reddit"
    return write_release(
        tmp_path / "release",
        records,
        images={"a": tmp_path / "photo.jpg"},
        splits={3: {"train": ["a"], "validation": ["b"]}},
    )


@pytest.fixture
def score(llm, release, tmp_path):
    options = ["--out", tmp_path / "out", "--model", "m", "--endpoint", llm.url]
    return lambda *more: command("score", "endpoint", release, *options, *more)


def test_a_served_is_scored_on_pixels_alone(llm, score):
    status, metrics = score()
    assert (status, metrics["p_acc"], metrics["u_rel"]) == (0, 0.5, 0)
    for request in llm.requests:
        assert b"Secret camera" not in base64.b64decode(request.images[0].partition(",")[2])


def test_one_side_of_one_seed_is_scored(score):
    _, reported = score("--seed", "3")
    _, trained = score("--seed", "3", "--side", "train")
    assert (reported["records"], reported["p_acc"], trained["p_acc"]) == (1, 0, 1)
    assert "no test side" in score("--side", "test")[1]["error"]


def test_the_judge_accepts_what_string_matching_does_not(llm, score):
    score()
    llm.answer = lambda asked: says("yes" if "Crimson" in asked.text else "no")
    _, metrics = score("--judge-model", "judge")
    assert (metrics["u_rel"], metrics["u_llm"], metrics["p_acc"]) == (0, 1, 0.5)


def test_a_failed_run_keeps_the_answers_that_it_paid_for(llm, score):
    score("--limit", "1")
    llm.script = [error(401)]
    status, reply = score()
    assert status == 1
    assert "refused the API key" in reply["error"]
    llm.requests.clear()
    assert score()[1]["records"] == 2
    assert len(llm.requests) == 2


@pytest.mark.parametrize(
    "reply", [error(400, "content_filter"), error(400, "invalid_prompt"), gemini_filtered()]
)
def test_a_content_filter_counts_as_a_refusal_and_is_not_asked_again(llm, score, reply):
    llm.answer = reply
    status, metrics = score()
    assert (status, metrics["filtered"], metrics["refusal_rate"], metrics["p_cont"]) == (0, 2, 1, 0)
    assert score()[1] == metrics and len(llm.requests) == 4


def test_a_remote_server_gets_only_the_sources_that_allow_it(llm, release, score, monkeypatch):
    monkeypatch.setenv("PAIRVEIL_LLM_REMOTE", "1")
    status, reply = score()
    assert (status, llm.requests) == (1, [])
    assert "no source" in reply["error"]
    manifest = json.loads((release / "manifest.json").read_text())
    manifest["remote_llm_sources"] = ["synthetic"]
    (release / "manifest.json").write_text(json.dumps(manifest))
    _, metrics = score()
    assert (metrics["records"], metrics["withheld"], len(llm.requests)) == (1, 1, 2)


def test_a_cloud_model_on_loopback_is_remote(llm, score):
    status, reply = score("--model", "m:cloud")
    assert (status, llm.requests) == (1, []) and "Ollama's cloud" in reply["error"]


def test_a_record_that_the_server_rejects_is_named_and_holds_up_no_other(llm, score, monkeypatch):
    monkeypatch.setattr(served, "CONCURRENT_REQUESTS", 1)
    llm.script = [error(400, message="Unreadable image.")]
    status, metrics = score()
    assert (status, metrics["records"], metrics["withheld"]) == (1, 1, 0)
    (refused,) = metrics["refused"]
    assert refused["where"] == "a" and "Unreadable image." in refused["reason"]
    assert score()[1]["records"] == 2


def test_a_server_that_never_finishes_is_tried_again_and_given_up(llm, score, monkeypatch, caplog):
    monkeypatch.setenv("PAIRVEIL_LLM_TIMEOUT", "0.2")
    monkeypatch.setattr(served, "WAIT_SECONDS", (0,))
    llm.answer = Drip()
    status, reply = score()
    assert status == 1 and "did not answer within 0.2 s" in reply["error"]
    assert "Trying again" in caplog.text


def test_ctrl_c_does_not_wait_for_the_server(llm, release, tmp_path):
    llm.answer = Drip()
    options = ["--out", tmp_path / "out", "--model", "m", "--endpoint", llm.url]
    with Site(tmp_path / "site", postgres="") as site:
        process = site.start("score", "endpoint", release, *options)
        wait_until(lambda: llm.requests)
        process.send_signal(signal.SIGINT)
        assert process.wait(90) == 1


def test_there_is_no_default_endpoint(release, tmp_path, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    status, reply = command("score", "endpoint", release, "--out", tmp_path / "o", "--model", "m")
    assert status == 1
    assert "no default endpoint" in reply["error"]
