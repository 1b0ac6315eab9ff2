import json
import threading

import pytest
from django.conf import settings

from annotations.models import Task
from curation.identity import author_hash
from curation.models import Record, Source
from curation.reddit.crawls import start_crawl, subreddit_names
from curation.reddit.sessions import BoundedSession
from pairveil.core.errors import UserError
from pairveil.core.jobs.models import Job
from pairveil.core.jobs.runner import run_job
from tests import factories, needs
from tests.fakes.reddit import FakeReddit, Reply, comment
from tests.site import Site


def ids():
    return list(Record.objects.order_by("pk").values_list("external_id", flat=True))


def recorded(name):
    fields = json.loads(needs.shared(f"data/reddit/errors/{name}.json").read_text())
    return Reply(fields["status"], fields["body"], fields["headers"])


def test_a_post_keeps_its_text_and_only_its_authors_comments(reddit, crawl):
    reddit.post("a1", author="Fern", title="My flat in Leeds", selftext="Moved in May")
    more = {"kind": "more", "data": {"children": ["c5", "c6"], "parent_id": "t3_a1"}}
    deeper = {"kind": "more", "data": {"children": [], "parent_id": "t1_c2"}}
    reddit.comments["a1"] = [
        comment("c1", "other", "I make $200k", [comment("c2", "Fern", "I make $45k", [deeper])]),
        comment("c3", "Fern", "[removed]"),
        more,
    ]
    reddit.comments["a1/_/c2"] = [
        comment("c2", "Fern", "I make $45k", [comment("c4", "Fern", "deep")])
    ]
    reddit.folded = [comment("c5", "other", "nice"), comment("c6", "Fern", "folded")]

    assert crawl("plants")["created"] == 1
    record = Record.objects.get()
    assert (record.caption, record.body) == ("My flat in Leeds", "Moved in May")
    assert record.comments == ["I make $45k", "deep", "folded"]
    assert record.comment_ids == ["c2", "c4", "c6"]
    assert (record.author_hash, record.origin) == (author_hash("fern"), "crawl")
    assert record.source.is_reddit and Task.objects.filter(record=record).exists()


def test_every_recorded_shape(reddit, crawl):
    for path in sorted(needs.shared("data/reddit/listings").iterdir()):
        for child in json.loads(path.read_text())["data"]["children"]:
            reddit.posts[child["data"]["id"]] = child["data"]

    result = crawl("examplepics", "--per-subreddit", 100)

    images = {"zz0001": 1, "zz0002": 3, "zz0003": 2, "zz0005": 2, "zz0020": 2, "zz0021": 1}
    images |= {"zz0022": 1, "zz0024": 3} | {f"zz{n:04}": 1 for n in range(7, 12)}
    assert sorted(Record.objects.values_list("post_id", flat=True)) == sorted(
        post for post, count in images.items() for _ in range(count)
    )
    assert result["skipped"] == {
        "deleted": 3,
        "removed": 2,
        "over 18": 1,
        "video": 2,
        "no image": 1,
        "image not processed": 1,
    }
    crosspost = Record.objects.get(external_id="zz0022")
    assert (crosspost.caption, crosspost.body) == ("Example post 22", "")
    assert crosspost.author_hash == author_hash("example_user_22")
    for path in (
        "/i.imgur.com/img0030.jpg",
        "/i.imgur.com/img0034.jpg",
        "/i.redd.it/media00000009.gif",
    ):
        assert reddit.asked(path)


def test_quotas_balance_the_crawl_and_hold_across_crawls(reddit, crawl):
    reddit.page_size = 2
    reddit.post("p0", over_18=True)
    for number in range(1, 6):
        reddit.post(f"p{number}")
    reddit.gallery("g1", ["z", "y", "x", "w"], subreddit="baking")

    crawl("r/Plants", "baking", "--per-subreddit", 3, "--sort", "controversial", "--window", "week")
    assert ids() == ["p1", "p2", "p3", "g1_z", "g1_y", "g1_x"]
    assert reddit.asked("/r/baking/controversial")[0].query["t"] == "week"

    assert crawl("plants", "baking", "--per-subreddit", 3)["created"] == 0
    assert crawl("plants", "baking", "--per-subreddit", 4)["created"] == 2
    assert len(reddit.asked("/comments/p1")) == len(reddit.asked("/media/z")) == 1


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("403_private", "private"),
        ("403_quarantined", "quarantined"),
        ("403_gated", "gated"),
        ("403_forbidden", "refuses access"),
        ("404_banned", "banned"),
        ("404_not_found", "spelling"),
        ("302_no_such_subreddit", "spelling"),
        ("503_unavailable", "Try again later"),
    ],
)
def test_a_subreddit_that_fails_is_reported_and_the_others_go_on(reddit, crawl, error, words):
    reddit.post("a1")
    reddit.script["/r/closed"] = [recorded(error)] * 3
    [refusal] = crawl("closed", "plants", status=1)["refused"]
    assert refusal["where"] == "r/closed" and words in refusal["reason"]
    assert ids() == ["a1"]


@pytest.mark.parametrize("path", ["/r/plants", "/comments/", "/media/", "access_token"])
@pytest.mark.parametrize(("asked", "waited"), [("4", 4), ("Fri, 01 Jan 2027 00:00:00 GMT", 10)])
def test_a_429_waits(reddit, crawl, naps, path, asked, waited):
    reddit.post("a1")
    reddit.script[path] = [Reply(429, "<html></html>", {"retry-after": asked})]
    assert crawl("plants")["created"] == 1
    assert naps == [waited]


def test_a_long_wait_frees_the_worker_and_the_crawl_resumes(reddit, dataset):
    reddit.post("a1")
    reddit.post("b1", "baking")
    reddit.script["/r/baking"] = [Reply(429, headers={"retry-after": "300"})]
    job = start_crawl(dataset, ["plants", "baking"], basis="Ethics").job
    factories.run_jobs()
    job.refresh_from_db()
    assert (job.state, job.failures, ids()) == ("queued", 0, ["a1"])

    Job.objects.update(run_after=job.created_at)
    factories.run_jobs()
    job.refresh_from_db()
    assert job.result["created"] == 2 and len(reddit.asked("/r/plants")) == 1


def test_a_post_whose_comments_or_image_fail_waits_for_the_next_crawl(reddit, crawl):
    for id in ("a1", "a2", "a3"):
        reddit.post(id)
    reddit.script = {"/comments/a1": [Reply(500)] * 3, "/media/a2": [Reply(200, "<html>")]}
    assert crawl("plants")["skipped"] == {"comments unavailable": 1, "image unavailable": 1}
    assert crawl("plants")["created"] == 2


def test_erased_posts_and_authors_are_not_fetched_again(reddit, crawl, cli):
    reddit.gallery("g1", ["x", "y"])
    reddit.post("a1", author="Fern")
    crawl("plants")
    assert cli("erase", "g1", "--author", "u/fern", "--yes")["erased"] == 3
    reddit.post("a2", author="Fern")
    reddit.requests.clear()
    assert crawl("plants")["skipped"] == {"erased before": 3}
    assert not ids() and not reddit.asked("/media") and not reddit.asked("/comments")


def test_the_basis_is_needed_once_and_before_any_request(reddit, cli):
    reddit.post("a1")
    assert "--basis" in cli("reddit", "crawl", "plants", status=1)["error"]
    assert not reddit.requests
    cli("reddit", "crawl", "plants", "--basis", "Ethics 24-117")
    cli("reddit", "crawl", "plants")
    assert Source.objects.get().basis == "Ethics 24-117"


def test_missing_and_wrong_credentials_are_named(reddit, crawl, settings):
    reddit.script["access_token"] = [Reply(401)]
    assert "REDDIT_CLIENT_SECRET" in crawl("plants", status=1)["error"]
    settings.REDDIT_CLIENT_ID = ""
    assert crawl("plants", status=1)["error"].startswith("Set REDDIT_CLIENT_ID to")


def test_subreddits_are_read_as_people_write_them():
    typed = ["r/Plants, /r/baking/\nhttps://www.reddit.com/r/DIY/", "plants"]
    assert subreddit_names(typed) == ["Plants", "baking", "DIY"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("u/fern", "profile"),
        ("r/u_fern", "profile"),
        ("/user/fern", "profile"),
        ("all", "does not name"),
        ("../api/me", "does not name"),
        (" ", "Name from 1"),
    ],
)
def test_profiles_and_feeds_cannot_be_crawled(name, words):
    with pytest.raises(UserError, match=words):
        subreddit_names([name])


def test_the_page_starts_a_crawl_and_shows_how_it_went(reddit, cast, pages):
    reddit.post("a1")
    client, url = pages(cast.admin), "/d/main/reddit/"
    form = {"subreddits": "plants typo", "per_subreddit": 5, "sort": "new", "window": "all"}
    refused = client.post(url, form).text
    assert "Record the basis" in refused and "plants typo" in refused

    assert "waiting" in client.post(url, form | {"basis": "Ethics 24-117"}, follow=True).text
    factories.run_jobs()
    shown = client.get(url).text
    assert "1 new record" in shown and "Check the spelling" in shown and "Ethics 24-117" in shown


def test_the_api_starts_a_crawl(reddit, cast, api):
    reddit.post("a1")
    client, url = api(cast.admin), "/api/v1/datasets/main/reddit/crawls"
    assert client.post(url, {"subreddits": ["plants"]}).json()["errors"][0]["field"] == "basis"
    started = client.post(url, {"subreddits": ["plants"], "basis": "Ethics"}).json()
    factories.run_jobs()
    done = client.get(f"{url}/{started['id']}").json()
    assert (done["state"], done["subreddits"][0]["created"]) == ("done", 1)
    assert client.get(url).json()["results"] == [done]


def test_a_killed_crawl_is_finished_by_running_it_again(tmp_path):
    with FakeReddit() as reddit, Site(tmp_path / "site", **reddit.env) as site:
        for number in range(5):
            reddit.post(f"a{number}")
        reached, killed = threading.Event(), threading.Event()
        reddit.script["/media/a2"] = [lambda: reached.set() or (killed.wait(60) and None)]
        command = ("reddit", "crawl", "plants", "--per-subreddit", 4, "--basis", "Ethics")
        process = site.start(*command)
        assert reached.wait(90)
        process.kill()
        killed.set()

        [subreddit] = site.run(*command)["subreddits"]
        assert (subreddit["created"], subreddit["records"]) == (2, 4)


@pytest.mark.parametrize("path", ["/r/plants", "/comments/a2", "/media/a2"])
def test_two_crawls_at_once_keep_the_quota_and_count_their_own(reddit, dataset, monkeypatch, path):
    """The second runs, in another order, while the first waits for a reply."""
    for number in range(8):
        reddit.post(f"a{number}")
    first, second = (start_crawl(dataset, ["plants"], per_subreddit=4, basis="E") for _ in "12")
    send, waiting = BoundedSession.send, [second]

    def send_and_interleave(session, request, **options):
        reply = send(session, request, **options)
        if path in request.url and waiting:
            reddit.posts = dict(reversed(reddit.posts.items()))
            run_job(waiting.pop().job_id)
        return reply

    monkeypatch.setattr(BoundedSession, "send", send_and_interleave)
    run_job(first.job_id)
    cards = [each.subreddits.values_list("created", "records").get() for each in (first, second)]
    assert cards == ([(0, 4), (4, 4)] if path == "/r/plants" else [(2, 4), (2, 4)])
    assert len(ids()) == len(list((settings.PAIRVEIL_HOME / "files").rglob("*.jpg"))) == 4
