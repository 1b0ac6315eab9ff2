import pytest

from curation.models import Record
from pairveil.core.jobs import dispatch
from pairveil.core.jobs.models import Job
from tests import factories
from tests.fakes.reddit import Reply, comment

DELETED = {"removed_by_category": "deleted", "author": "[deleted]", "selftext": "[deleted]"}


def ids():
    return sorted(Record.objects.values_list("external_id", flat=True))


@pytest.fixture
def crawled(reddit, crawl, dataset):
    for id in ("a1", "a2", "a3"):
        reddit.post(id)
    reddit.gallery("g1", ["x", "y"])
    reddit.comments["a3"] = [comment("c1", "made_up_a3", "I live in Leeds")]
    crawl("plants")
    return ids()


@pytest.mark.parametrize(
    "mark",
    [
        DELETED,
        {"removed_by_category": "moderator"},
        {"author": "[deleted]"},
        {"crosspost_parent_list": [DELETED]},
    ],
)
def test_reddits_mark_erases_every_record_of_the_post(reddit, crawled, cli, mark):
    reddit.posts["g1"] |= mark
    assert cli("reddit", "recheck")["erased"] == 2
    assert ids() == ["a1", "a2", "a3"]


def test_a_deleted_gallery_image_or_own_comment_erases_its_record(reddit, crawled, cli):
    reddit.posts["g1"]["gallery_data"]["items"][0]["is_deleted"] = True
    reddit.comments["a3"][0] |= {"body": "[deleted]", "author": "[deleted]"}
    cli("reddit", "recheck")
    assert ids() == ["a1", "a2", "g1_y"]


def test_an_omitted_post_is_kept_and_listed_until_it_is_back(
    reddit, crawled, cli, cast, pages, api
):
    post = reddit.posts.pop("a2")
    result = cli("reddit", "recheck")
    assert (result["erased"], result["omitted_records"], ids()) == (0, ["a2"], crawled)
    assert "Left out by Reddit: 1" in pages(cast.admin).get("/d/main/reddit/").text
    listed = api(cast.admin).get("/api/v1/datasets/main/reddit/omissions").json()["results"]
    assert [each["source_id"] for each in listed] == ["a2"]

    reddit.posts["a2"] = post
    assert cli("reddit", "recheck")["omitted_records"] == []


@pytest.mark.parametrize(
    "failure", [Reply(503), Reply(404), Reply(403), Reply(200, "<html>"), Reply(200, {})]
)
def test_a_failed_request_erases_nothing(reddit, crawled, cli, failure):
    reddit.posts["a1"] |= DELETED
    reddit.script["/api/info"] = [failure] * 6
    result = cli("reddit", "recheck", status=1)
    assert (result["erased"], result["omitted"], ids()) == (0, 0, crawled)


def test_posts_are_asked_for_in_hundreds_and_only_those_from_reddit(reddit, dataset, cli):
    image = factories.image(dataset)
    for number in range(101):
        post_id = reddit.post(f"p{number}")["id"]
        factories.record(dataset, image=image, post_id=post_id, origin="dump")
    factories.record(dataset, image=image, post_id="from_a_file")
    assert cli("reddit", "recheck")["checked"] == 101
    assert [len(each.query["id"].split(",")) for each in reddit.asked("/api/info")] == [100, 1]


def test_a_dataset_without_reddit_needs_no_credentials(dataset, cli):
    assert cli("reddit", "recheck")["checked"] == 0


def test_it_runs_by_itself_once_a_day(reddit, crawled):
    reddit.posts["a1"] |= DELETED
    for _ in range(2):
        dispatch.sweep(["default"])
        factories.run_jobs()
    assert "a1" not in ids()
    assert Job.objects.get(kind="reddit.recheck").result["erased"] == 1


def test_the_page_and_the_api_start_one(reddit, crawled, cast, pages, api):
    reddit.posts["a1"] |= DELETED
    pages(cast.admin).post("/d/main/reddit/recheck/")
    factories.run_jobs()
    assert "1 erased" in pages(cast.admin).get("/d/main/reddit/").text

    reddit.posts["a2"] |= DELETED
    job = api(cast.admin).post("/api/v1/datasets/main/reddit/rechecks").json()["job"]
    factories.run_jobs()
    assert Job.objects.get(pk=job).result["erased"] == 1
