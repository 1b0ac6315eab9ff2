"""Whatever Reddit answers, or fails to, the job goes on or ends with the cause."""

import gzip

import pytest

from curation.models import Record
from curation.reddit import client
from tests.fakes.reddit import Drip, Reply

PAGE = "<html><title>Blocked</title></html>"
BOMB = Reply(200, gzip.compress(b" " * (client.MAX_BYTES + 1)), {"content-encoding": "gzip"})


@pytest.mark.parametrize(
    ("path", "reply", "words"),
    [
        ("/r/odd", Reply(400, PAGE), "rejected the request"),
        ("/r/odd", Reply(400, {"fields": ["a", "b"]}), "rejected the request"),
        ("/r/odd", Reply(400, [1]), "rejected the request"),
        ("/r/odd", Reply(403, PAGE, {"www-authenticate": "odd"}), "this app or network"),
        ("/r/odd", Reply(302), "does not exist"),
        ("/r/odd", Reply(415, PAGE), "(415) cannot be used"),
        ("/r/odd", Reply(200, PAGE), "(200) cannot be used"),
        ("/r/odd", Reply(200, "[" * 100_000), "(200) cannot be used"),
        ("/r/odd", Reply(504), "down or overloaded"),
        ("/r/odd", BOMB, "over 20,000,000 bytes"),
        ("access_token", BOMB, "over 20,000,000 bytes"),
        ("access_token", Reply(200, PAGE), "answer to signing in"),
        ("access_token", Reply(200, {}), "answer to signing in"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_odd_reply_costs_one_subreddit(reddit, crawl, path, reply, words):
    reddit.post("a1")
    reddit.script[path] = [reply] * (3 if reply.status == 504 else 1)
    result = crawl("odd", "plants", status=1)
    assert words in result["refused"][0]["reason"] and result["created"] == 1


def test_a_400_costs_one_post_or_one_request_of_a_recheck(reddit, crawl, cli):
    reddit.post("a1")
    reddit.post("a2")
    reddit.script = {"/comments/a1": [Reply(400, PAGE)], "/api/info": [Reply(400, PAGE)]}
    assert crawl("plants")["skipped"] == {"comments unavailable": 1}
    result = cli("reddit", "recheck", status=1)
    assert result["failed"] == 1 and "rejected the request" in result["problem"]
    assert Record.objects.get().post_id == "a2"


def test_a_blocked_app_is_not_told_to_check_its_secret(reddit, crawl):
    reddit.script["access_token"] = [Reply(403, PAGE)]
    error = crawl("plants", status=1)["error"]
    assert "REDDIT_USER_AGENT" in error and "SECRET" not in error


@pytest.mark.parametrize("path", ["access_token", "/r/plants", "/api/info"])
@pytest.mark.parametrize(
    "drip", [Drip(), Drip(b"HTTP/1.1 200 OK\r\nX-Slow:")], ids=["body", "head"]
)
def test_a_reply_that_drips_meets_its_deadline(reddit, monkeypatch, path, drip):
    monkeypatch.setattr(client, "MAX_SECONDS", 0.5)
    reddit.script[path] = [drip]
    api = client.Client()
    with pytest.raises(client.RequestFailed, match="too long"):
        api.info("t3", ["a1"]) if path == "/api/info" else next(api.listing("plants", "top", "all"))


def test_a_rate_limit_is_sat_out_for_one_window_at_most(reddit, monkeypatch):
    slept = []
    monkeypatch.setattr("prawcore.rate_limit.time.sleep", slept.append)
    limit = {"x-ratelimit-remaining": 0, "x-ratelimit-used": 9, "x-ratelimit-reset": 10**9}
    reddit.script["/api/info"] = [Reply(200, {"data": {"children": []}}, limit)]
    api = client.Client()
    assert api.info("t3", ["a1"]) == api.info("t3", ["a1"]) == {}
    assert 0 < max(slept) <= client.RATE_WINDOW
