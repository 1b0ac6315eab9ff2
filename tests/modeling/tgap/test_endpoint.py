"""`score endpoint` against a loopback server."""

import base64
import json

import pytest
from PIL import Image

from modeling.tgap import endpoint
from tests.fakes.llm import FakeLLM, error, says
from tests.modeling.releases import noise, record, write_release
from tests.modeling.tgap.records import command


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
    return write_release(tmp_path / "release", records, images={"a": tmp_path / "photo.jpg"})


@pytest.fixture
def score(llm, release, tmp_path):
    options = ["--out", tmp_path / "out", "--model", "m", "--endpoint", llm.url]
    return lambda *more: command("score", "endpoint", release, *options, *more)


def test_a_served_model_is_scored_on_pixels_alone(llm, score):
    status, metrics = score()
    assert (status, metrics["p_acc"], metrics["u_rel"]) == (0, 0.5, 0)
    for request in llm.requests:
        assert b"Secret camera" not in base64.b64decode(request.images[0].partition(",")[2])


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
    assert "answered 401" in reply["error"]
    llm.requests.clear()
    assert score()[1]["records"] == 2
    assert len(llm.requests) == 2


def test_a_content_filter_counts_as_a_refusal(llm, score):
    llm.answer = lambda asked: error(400, code="content_filter")
    _, metrics = score()
    assert (metrics["refusal_rate"], metrics["p_cont"]) == (1, 0)


def test_a_remote_server_gets_only_the_sources_that_allow_it(llm, release, score, monkeypatch):
    monkeypatch.setattr(endpoint, "is_local", lambda url: False)
    status, reply = score()
    assert (status, llm.requests) == (1, [])
    assert "no source" in reply["error"]
    manifest = json.loads((release / "manifest.json").read_text())
    manifest["remote_llm_sources"] = ["synthetic"]
    (release / "manifest.json").write_text(json.dumps(manifest))
    _, metrics = score()
    assert (metrics["records"], metrics["withheld"], len(llm.requests)) == (1, 1, 2)


def test_only_loopback_is_local():
    assert all(
        map(endpoint.is_local, ["http://localhost:1/v1", "http://[::1]/", "http://127.0.0.1"])
    )
    assert not any(map(endpoint.is_local, ["http://localhost.example/", "http://192.0.2.1/"]))


def test_there_is_no_default_endpoint(release, tmp_path, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    status, reply = command("score", "endpoint", release, "--out", tmp_path / "o", "--model", "m")
    assert status == 1
    assert "no default endpoint" in reply["error"]
