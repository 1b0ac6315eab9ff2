"""Whatever address a test names, the fake's adapter delivers the request to loopback."""

import gzip

import pytest

from curation.reddit import downloads, hosts, sessions
from curation.reddit.posts import Skip, read_post
from pairveil.core.errors import UserError
from tests import factories
from tests.fakes.reddit import Drip, Reply


def fetch(*urls):
    with downloads.Downloader() as downloader:
        return downloader.image(urls)


@pytest.mark.parametrize(
    "url",
    [
        "https://other.invalid/a.jpg",
        "https://i.redd.it.other.invalid/a.jpg",
        "https://i.redd.it@other.invalid/a.jpg",
        "https://other.invalid\\@i.redd.it/a.jpg",
        "https://i.redd.it:8443/a.jpg",
        "https://i.redd.it:99999/a.jpg",
        "ftp://i.redd.it/a.jpg",
        "//i.redd.it/a.jpg",
        "http://127.0.0.1/a.jpg",
        "",
    ],
)
def test_other_hosts_ports_and_schemes_are_not_allowed(reddit, url):
    assert not hosts.is_allowed(url)


def test_public_hosts_are_reached_over_https():
    assert hosts.address_to_fetch("http://I.imgur.com/a.jpg?1") == "https://i.imgur.com/a.jpg?1"


def test_a_post_that_links_elsewhere_is_skipped(reddit):
    with pytest.raises(Skip, match="another host"):
        read_post(reddit.post("a1", url="https://other.invalid/a.jpg"))


def test_each_redirect_is_checked(reddit):
    reddit.script = {
        "/first": [Reply(302, headers={"location": "/second"})],
        "/second": [Reply(301, headers={"location": "https://other.invalid/a.jpg"})],
    }
    with pytest.raises(UserError, match="not allowed"):
        fetch(f"{reddit.url}/first")
    assert [each.path for each in reddit.requests] == ["/first", "/second"]


def test_a_redirect_to_an_allowed_host_is_followed_without_credentials(reddit):
    reddit.script["/first"] = [Reply(302, headers={"location": "https://i.redd.it/a.jpg"})]
    assert fetch(f"{reddit.url}/first") == factories.jpeg("/i.redd.it/a.jpg")
    assert not any("Authorization" in each.headers for each in reddit.requests)


def test_a_loop_of_redirects_ends(reddit):
    reddit.script["/loop"] = [Reply(302, headers={"location": "/loop"})] * 50
    with pytest.raises(UserError, match="kept redirecting"):
        fetch(f"{reddit.url}/loop")


def test_the_limit_on_bytes_counts_what_a_reply_unpacks_to(reddit, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_BYTES", 100_000)
    reddit.script["/big"] = [Reply(200, gzip.compress(bytes(10**6)), {"content-encoding": "gzip"})]
    with pytest.raises(UserError, match="over 100,000 bytes"):
        fetch(f"{reddit.url}/big")


def test_a_download_has_a_deadline_and_a_host_that_keeps_missing_it_is_left_alone(
    reddit, monkeypatch
):
    monkeypatch.setattr(downloads, "MAX_SECONDS", 0.2)
    reddit.script["/slow"] = [Drip(), Drip(b"HTTP/1.1 200 OK\r\nX-Slow:")] * 4
    with downloads.Downloader() as downloader:
        for _ in range(8):
            with pytest.raises(UserError, match="too long to arrive"):
                downloader.image([f"{reddit.url}/slow"])
    assert len(reddit.requests) <= sessions.MAX_TIME_OUTS


def test_the_preview_stands_in_for_a_host_that_is_down_but_not_for_a_deleted_image(reddit):
    urls = "https://i.imgur.com/a.jpg", "https://preview.redd.it/a.jpg"
    gone = Reply(302, headers={"location": "https://i.imgur.com/removed.png"})
    reddit.script["imgur"] = [Reply(503), gone, Reply(404)]
    assert fetch(*urls) == factories.jpeg("/preview.redd.it/a.jpg")
    for words in ("deleted", "404"):
        with pytest.raises(UserError, match=words):
            fetch(*urls)
