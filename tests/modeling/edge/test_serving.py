"""`edge serve` and `edge ask`, on loopback."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

import http.client
import io
import json
import re
import subprocess
import sys
from dataclasses import replace

from modeling.edge import server
from modeling.edge.client import KEY_VARIABLE, PATH
from modeling.edge.device import Device
from modeling.edge.wire import MOST_BYTES
from modeling.files import open_image
from tests.modeling.records import command

MACHINE = ["--device=cpu", "--precision=float32"]
KEY = "a-key-for-this-test"


@pytest.fixture(scope="module")
def url(lab):
    arguments = ["edge", "serve", "--model", lab.model, "--port=0", *MACHINE]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(KEY_VARIABLE, KEY)
        with subprocess.Popen(
            [sys.executable, "-m", "modeling", *arguments], stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                lines = (re.search(r"Serving at (\S+)\.", line) for line in process.stderr)
                yield next(filter(None, lines))[1]
            finally:
                process.kill()


@pytest.fixture(scope="module")
def sent(lab):
    return Device(lab.filter("tgap"), None, device="cpu").process(open_image(lab.photo))[1]


@pytest.mark.parametrize("method", ["tgap", "redact"])
def test_two_processes_answer_as_one(lab, url, method):
    asking = [lab.filter(method), lab.photo, "--ask", "What?", "Où est <image> 🪴?", *MACHINE]
    apart = command("edge", "ask", *asking, "--server", url)[1]["answers"]
    together = command("try", *asking)[1]["answers"]
    assert apart == [{"question": e["question"], "answer": e["after"]} for e in together]
    assert url.startswith("http://127.0.0.1:")


def test_a_wrong_key_is_refused(lab, url, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY + "x")
    _, result = command(
        "edge", "ask", lab.filter("tgap"), lab.photo, "--ask=What?", "--server", url
    )
    assert "key is missing or wrong" in result["error"]


def test_a_body_over_the_limit_is_refused_before_it_is_read(url):
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=30)
    connection.request("POST", PATH, headers={"Content-Length": str(MOST_BYTES + 1)})
    assert connection.getresponse().status == 413
    connection.close()


def test_beyond_loopback_it_needs_a_key_and_binds_nothing(monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    monkeypatch.setattr("socket.create_server", None)
    assert KEY_VARIABLE in command("edge", "serve", "--host", "0.0.0.0")[1]["error"]
    monkeypatch.setenv(KEY_VARIABLE, "short")
    assert "16 or more" in command("edge", "serve")[1]["error"]


def reply_to(application, content, **changes):
    request = {"REQUEST_METHOD": "POST", "PATH_INFO": PATH, "HTTP_HOST": "localhost:8100"}
    request |= {"HTTP_QUESTIONS": '["What?"]', "wsgi.input": io.BytesIO(content)} | changes
    statuses = []
    (body,) = application(request, lambda status, headers: statuses.append(int(status[:3])))
    return statuses[0], json.loads(body).get("error", "")


def test_the_server_takes_only_tokens_for_its_own_model(source, sent):
    def reply(**changes):
        return reply_to(server.Server(source), replace(sent, **changes).dumps())

    assert reply() == reply(model="a moved folder") == reply(decoder="") == (200, "")
    for other in (reply(decoder="other"), reply(decoder="", model="other")):
        assert other[0] == 400 and "another model" in other[1]
    for unfit in (reply(tokens=sent.tokens[:, :5]), reply(prefix_ids=sent.prefix_ids + 10**6)):
        assert unfit == (400, "The tokens do not fit this server's model.")


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"HTTP_HOST": "rebound.example"}, 403),
        ({"HTTP_HOST": "[::1]:8100"}, 200),
        ({"REQUEST_METHOD": "GET"}, 404),
        ({"HTTP_QUESTIONS": "[" * 100_000}, 400),
        ({"HTTP_QUESTIONS": json.dumps(["What?"] * 9)}, 400),
        ({"HTTP_QUESTIONS": json.dumps(["x" * 501])}, 400),
        ({"HTTP_QUESTIONS": '["\\ud800"]'}, 400),
        ({"wsgi.input": io.BytesIO(b"no")}, 400),
    ],
)
def test_requests_are_checked(source, sent, changes, status):
    assert reply_to(server.Server(source), sent.dumps(), **changes)[0] == status


def test_a_busy_server_says_so(source, sent, monkeypatch):
    monkeypatch.setattr(server, "MOST_WAITING", 0)
    assert reply_to(server.Server(source), sent.dumps())[0] == 503
