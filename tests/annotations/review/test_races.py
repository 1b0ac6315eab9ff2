"""Real threads on the real database. CI runs these on SQLite and on PostgreSQL."""

from functools import partial

import pytest

from annotations.models import Change, Review
from tests import factories
from tests.annotations.review.client import API, at_once
from tests.factories import INTERESTS, review_body

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def eight(reviewer, dataset):
    return [reviewer(factories.person(dataset, f"person-{n}", "annotator")) for n in range(8)]


@pytest.mark.parametrize("query", ["", "?source=DocVQA"])
@pytest.mark.parametrize("records", [3, 8])
def test_eight_simultaneous_claims_never_share_a_record(eight, dataset, query, records):
    pages = {factories.record(dataset, source="DocVQA").pk for _ in range(records)}
    if query:
        factories.record(dataset).tasks.update(priority=-1)
    tasks = at_once([partial(each.next, query) for each in eight])
    assert sorted(task["record"]["id"] for task in tasks if task) == sorted(pages)


def test_eight_people_who_preload_review_each_record_once(eight, dataset):
    for _ in range(30):
        factories.record(dataset)

    def work(reviewer):
        while task := reviewer.next():
            reviewer.client.post(f"{API}review/preload")
            reviewer.post(task["task"], review_body(interests=INTERESTS))

    at_once([partial(work, each) for each in eight])
    assert Review.objects.filter(version=1).count() == Change.objects.count() == 30


def test_two_tabs_of_one_person_get_one_task(reviewer, cast, dataset):
    for _ in range(3):
        factories.record(dataset)
    tasks = at_once([reviewer(cast.annotator).next for _ in range(3)])
    assert len({task["task"] for task in tasks}) == 1


def test_the_same_submit_three_times_at_once_is_one_review(reviewer, cast, dataset):
    factories.record(dataset)
    tabs = [reviewer(cast.annotator) for _ in range(3)]
    task = tabs[0].next()["task"]
    at_once([partial(tab.post, task, review_body(interests=INTERESTS)) for tab in tabs])
    assert (Review.objects.get().version, Change.objects.count()) == (1, 1)


def test_of_different_submits_at_once_exactly_one_wins(reviewer, cast, dataset):
    record = factories.record(dataset)
    task = reviewer(cast.annotator).next()["task"]
    values = ["Cacti", "Ferns", "Moss"]
    replies = at_once(
        [
            partial(
                reviewer(cast.annotator).client.post,
                f"{API}review/{task}",
                review_body(interests=INTERESTS | {"value": value}),
            )
            for value in values
        ]
    )
    statuses = [reply.status_code for reply in replies]
    assert sorted(statuses) == [200, 409, 409]
    assert record.labels.get().value == values[statuses.index(200)]
