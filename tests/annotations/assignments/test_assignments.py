"""Quotas, queues, targets and the forecast."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotations.dataset_settings import change_settings
from annotations.models import Assignment, Claim
from tests import factories
from tests.annotations.review.client import API, propose
from tests.factories import INTERESTS, review_body


@pytest.fixture
def admin(api, cast):
    return api(cast.admin)


@pytest.fixture
def me(reviewer, cast):
    return reviewer(cast.annotator)


@pytest.fixture
def assign(admin, cast):
    def change(user=cast.annotator, status=200, **values):
        reply = admin.patch(f"{API}assignments/{user.pk}", values)
        assert reply.status_code == status, reply.content
        return reply.json()

    return change


def records(dataset, count, **fields):
    return [factories.record(dataset, **fields) for _ in range(count)]


def drain(me):
    seen = []
    while task := me.next():
        me.client.post(f"{API}review/preload")
        me.post(task["task"], review_body())
        seen.append(task["record"]["id"])
    return seen


def day(ahead):
    return str(timezone.localdate() + timedelta(ahead))


def test_a_quota_ends_the_queue_and_holds_no_record_back(dataset, me, assign, reviewer, cast):
    waiting = records(dataset, 4)
    assign(quota=2)
    assert me.get("queue")["waiting"] == 2 and len(drain(me)) == 2
    assert "reached your quota of 2" in me.get("queue")["terms"]
    me.post("open", {"record": waiting[3].pk}, 409)
    me.post(me.post("open", {"record": waiting[0].pk})["task"], review_body(interests=INTERESTS))
    assert reviewer(cast.auditors[0]).next()["record"]["id"] == waiting[2].pk
    assign(quota=3)
    assert drain(me) == [waiting[3].pk]


def test_records_in_hand_count_against_the_quota(dataset, me, assign):
    first, second = records(dataset, 2)
    assign(quota=1)
    task = me.post("open", {"record": first.pk})
    me.post("open", {"record": second.pk}, 409)
    assign(quota=0)
    assert me.next() is None
    me.post(task["task"], review_body())


def test_a_check_counts_as_any_review_does(dataset, me, assign, cast, always_plant):
    propose(factories.record(dataset), interests=INTERESTS)
    settled = factories.reviewed(dataset, cast.auditors[0])
    assign(quota=1)
    assert drain(me) == [settled.pk]


def test_a_queue_by_source(dataset, me, assign):
    [other], [mine] = records(dataset, 1), records(dataset, 1, source="VQA")
    assert me.next()["record"]["id"] == other.pk
    assert assign(source="vqa")["source"] == "VQA"
    me.post("next?source=Reddit", status=400)
    me.post("open", {"record": other.pk}, 409)
    assert drain(me) == [mine.pk]


@pytest.mark.parametrize(
    "typed",
    ["metadata=batch=3", "https://lab.test/d/main/records/?q=&metadata=batch%3D3&page=2&source="],
)
def test_a_queue_by_filter_takes_in_later_imports(dataset, me, assign, reviewer, cast, typed):
    [other] = records(dataset, 1, metadata={"batch": 2})
    [mine] = records(dataset, 1, metadata={"batch": 3})
    me.next()
    assert assign(filter=typed)["in_queue"] == 1 and drain(me) == [mine.pk]
    me.post("open", {"record": other.pk}, 409)
    [later] = records(dataset, 1, metadata={"batch": 3})
    assert drain(me) == [later.pk] and drain(reviewer(cast.auditors[0])) == [other.pk]


def test_a_bad_assignment_is_refused_whole(assign):
    for values, words in (
        ({"filter": "author=kim"}, "no filter “author”"),
        ({"filter": "kitchen"}, "NAME=VALUE"),
        ({"filter": "q=a&q=b"}, "once"),
        ({"filter": "q=%00"}, "Null"),
        ({"filter": "attribute=age"}, "Choose from"),
        ({"filter": "https://lab.test/d/main/records/"}, "no filter in it"),
        ({"source": "Flickr"}, "Choose the source"),
        ({"quota": 1, "target": 2}, "above the quota"),
        ({"quota": -1}, "greater than"),
    ):
        assert words in assign(status=400, **values)["errors"][0]["message"]
    assert not Assignment.objects.exists()


def test_a_filter_that_the_scheme_breaks_gives_nothing_and_says_so(dataset, me, assign):
    records(dataset, 1)
    assign(filter="attribute=income&state=concrete")
    dataset.refresh_from_db()
    factories.own_scheme(dataset, {"attributes": {"pets": {"kind": "text", "guidance": "Pets."}}})
    records(dataset, 1)
    assert me.next() is None and "Choose from: pets" in assign()["problem"]


def test_lifting_every_limit_makes_the_queue_free_again(dataset, assign):
    assign(quota=1, filter="q=rug")
    assign(quota=None, filter="")
    dataset.refresh_from_db()
    assert not dataset.has_assignments


@pytest.mark.parametrize(("reviews", "targets"), [(1, [4, 1, 2, 3]), (2, [9, 1, 2, 8])])
def test_work_is_shared_evenly_within_quotas_and_queues(
    dataset, admin, assign, cast, reviews, targets
):
    records(dataset, 8), records(dataset, 2, source="VQA")
    change_settings(dataset, {"reviews_per_record": reviews}, cast.admin)
    assign(cast.auditors[0], quota=1), assign(cast.auditors[1], source="VQA")
    admin.patch(f"{API}assignments", {"deadline": day(1)})
    shared = admin.post(f"{API}assignments/share").json()
    assert [each["target"] for each in shared["people"]] == [None, *targets]
    assert (shared["unshared"], shared["people"][-1]["needed_per_day"]) == (0, 2 * reviews)
    alone = admin.post(f"{API}assignments/share", {"people": ["auditor-2"]}).json()
    assert [each["target"] for each in alone["people"]] == [None, None, None, 2, None]
    assert alone["unshared"] == 10 * reviews - 2


def test_work_that_is_left_to_nobody_is_reported(dataset, admin, assign, cast, pages):
    records(dataset, 3), records(dataset, 2, source="VQA")
    for each in cast.auditors:
        assign(each, source="VQA")
    assert admin.get(f"{API}assignments").json()["unassigned"] == 0
    assign(quota=0)
    assert "Assign 3 records" in pages(cast.admin).get("/d/main/").text


def test_the_forecast_follows_the_last_weeks_pace(dataset, admin, me, assign, cast, pages):
    records(dataset, 14)
    assert admin.get(f"{API}forecast").json()["finish"] is None
    assign(quota=8)
    old, *_ = drain(me)
    assert admin.get(f"{API}forecast").json()["per_day"] == 8
    Claim.objects.filter(record=old).update(started_at=timezone.now() - timedelta(30))
    assert admin.patch(f"{API}assignments", {"deadline": day(-1)}).status_code == 400
    admin.patch(f"{API}assignments", {"deadline": day(2)})
    assert admin.get(f"{API}forecast").json() == {
        "reviews_left": 6,
        "per_day": 1,
        "finish": day(5),
        "deadline": day(2),
        "needed_per_day": 2,
        "late": True,
    }
    assert "needs 2 a day" in pages(cast.researcher).get("/d/main/").text
