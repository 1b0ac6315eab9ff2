import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations.labelling import send_back
from annotations.models import Change, Claim, Proposal, Review, Task
from annotations.review import queue
from annotations.review.queue import waiting_for
from tests import factories
from tests.annotations.review.client import API, ReviewClient, expire_leases, propose
from tests.factories import INCOME, INTERESTS, LOCATION, review_body


def test_an_empty_queue_answers_204(reviewer, cast):
    assert reviewer(cast.annotator).next() is None


def test_the_same_task_comes_until_it_is_submitted(reviewer, cast, dataset):
    first, second = factories.record(dataset), factories.record(dataset)
    me = reviewer(cast.annotator)
    task = me.next()
    assert (task["record"]["id"], task["record"]["source_id"]) == (first.pk, first.external_id)
    assert (task["record"]["caption"], task["proposal"]) == (first.caption, None)
    assert me.next() == task
    assert me.client.get(task["record"]["image"]).status_code == 200
    me.post(task["task"], review_body())
    assert me.next()["record"]["id"] == second.pk


def test_corrections_come_first_then_priority_then_proposed_records(reviewer, cast, dataset):
    plain, proposed, urgent = (factories.record(dataset) for _ in range(3))
    propose(proposed)
    urgent.tasks.update(priority=-5)
    failed = factories.reviewed(dataset, cast.admin)
    send_back(failed.labels.get(), cast.admin, "Not a hobby", "/item")
    me = reviewer(cast.annotator)
    served = [me.review_next()["record"]["id"] for _ in range(4)]
    assert served == [failed.pk, urgent.pk, proposed.pk, plain.pk]


def test_a_filter_serves_one_source_and_frees_the_record_in_hand(reviewer, cast, dataset):
    post, page = factories.record(dataset), factories.record(dataset, source="DocVQA")
    me = reviewer(cast.annotator)
    assert me.next()["record"]["id"] == post.pk
    assert me.next("?source=DocVQA")["record"]["id"] == page.pk
    assert me.post("next", {"source": "DocVQA"})["record"]["id"] == page.pk
    assert reviewer(cast.admin).next()["record"]["id"] == post.pk
    refusal = me.post("next?source=Flickr", status=400)["errors"][0]
    assert refusal["field"] == "source" and "DocVQA, Reddit" in refusal["message"]


def test_an_expired_claim_returns_to_the_queue(reviewer, cast, dataset):
    record = factories.record(dataset)
    slow, other = reviewer(cast.annotator), reviewer(cast.admin)
    abandoned = slow.next()
    assert other.next() is None
    expire_leases()
    taken = other.next()
    assert taken["record"]["id"] == record.pk
    slow.post(abandoned["task"], review_body(), status=409)
    assert slow.next() is None
    other.post(taken["task"], review_body())


def test_an_expired_claim_that_nobody_took_can_still_be_submitted(reviewer, cast, dataset):
    factories.record(dataset)
    me = reviewer(cast.annotator)
    task = me.next()
    expire_leases()
    me.post(task["task"], review_body())
    assert Review.objects.get().reviewer == cast.annotator


def test_working_on_a_record_keeps_its_lease(reviewer, cast, dataset):
    factories.record(dataset)
    me = reviewer(cast.annotator)
    task = me.next()
    expire_leases()
    me.post(f"{task['task']}/check", review_body())
    assert reviewer(cast.admin).next() is None


def test_a_skipped_record_goes_to_others_and_back_only_on_request(reviewer, cast, dataset):
    record = factories.record(dataset)
    me, other = reviewer(cast.annotator), reviewer(cast.admin)
    me.post(f"{me.next()['task']}/skip")
    assert me.next() is None
    assert me.get("queue") == {"waiting": 0, "skipped": 1, "unfinished": [record.pk]}
    other.post(f"{other.next()['task']}/skip")
    me.post("unskip", status=204)
    assert me.next()["record"]["id"] == record.pk


def test_preloading_is_not_reviewing(reviewer, cast, dataset):
    records = [factories.record(dataset) for _ in range(3)]
    me, other = reviewer(cast.annotator), reviewer(cast.admin)
    task = me.next()
    upcoming = me.post("preload")
    assert upcoming == me.post("preload") and records[1].image.sha256 in upcoming["image"]
    assert not Review.objects.exists() and not Change.objects.exists()
    ahead = Claim.objects.get(record=records[1])
    assert ahead.started_at is None
    me.post(ahead.pk, review_body(), status=409)
    assert me.next() == task
    assert other.next()["record"]["id"] == records[2].pk
    me.post(task["task"], review_body())
    assert me.next()["record"]["image"] == upcoming["image"]
    assert waiting_for(dataset, cast.auditors[0]) == 0


def test_a_preloaded_record_is_not_kept_from_someone_with_nothing_to_do(reviewer, cast, dataset):
    _, second = factories.record(dataset), factories.record(dataset)
    me = reviewer(cast.annotator)
    task = me.next()
    me.post("preload")
    assert waiting_for(dataset, cast.admin) == 1
    assert reviewer(cast.admin).next()["record"]["id"] == second.pk
    me.post(task["task"], review_body())
    assert me.next() is None


def test_the_newest_usable_proposal_is_served_with_its_faults(reviewer, cast, dataset):
    record = propose(factories.record(dataset), interests=INTERESTS)
    propose(record, "newer", location=LOCATION | {"quote": "my villa in Leeds"})
    Proposal.objects.create(record=record, agent="privacy", model="newest", failure="Refused.")
    me = reviewer(cast.annotator)
    task = me.next()
    assert task["proposal"]["labels"]["interests"] == {"state": "empty"}
    assert [each["code"] for each in task["feedback"]["findings"]] == ["quote_not_found"]
    assert task["notes"] == []
    assert me.refused(task["task"], task["proposal"]) == [
        ("labels.location.quote", "quote_not_found")
    ]


def test_a_failed_proposal_says_why(reviewer, cast, dataset):
    record = factories.record(dataset)
    Proposal.objects.create(record=record, agent="privacy", model="m", failure="The model refused.")
    task = reviewer(cast.annotator).next()
    assert (task["proposal"], task["notes"][0]["text"]) == (None, "The model refused.")


def test_a_proposal_cannot_confirm_its_own_warning(reviewer, cast, dataset):
    record = factories.record(dataset, caption="my dad makes $45k a year")
    propose(record, income=INCOME | {"quote": record.caption, "confirm": "trust me"})
    me = reviewer(cast.annotator)
    task = me.next()
    assert {field for field, _ in me.refused(task["task"], task["proposal"])} == {
        "labels.income.quote"
    }


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("client_kind", ["api", "pages"])
def test_next_and_submit_take_at_most_25_queries(request, client_kind, cast, dataset):
    for _ in range(2):
        propose(factories.record(dataset), location=LOCATION, interests=INTERESTS)
    client = request.getfixturevalue(client_kind)(cast.annotator)
    body = review_body(location=LOCATION, income=INCOME, interests=INTERESTS)
    for _ in range(2):
        with CaptureQueriesContext(connection) as queries:
            task = ReviewClient(client).next()["task"]
            json = (
                {"format": "json"} if client_kind == "api" else {"content_type": "application/json"}
            )
            assert client.post(f"{API}review/{task}", body, **json).status_code == 200
    assert len(queries) <= 25
    assert not Task.objects.filter(state="open").exists()


def test_the_prepared_query_of_the_queue_depends_on_no_other_setting(
    dataset, cast, django_assert_num_queries
):
    """Any other would be loaded here, and would keep its first value in the server."""
    datasets = type(dataset).objects.filter(pk=dataset.pk)
    datasets.update(reviews_per_record=2, has_assignments=True, uses_practice=True)
    bare = datasets.only(*queue.QUEUE_SETTINGS).get()
    with django_assert_num_queries(0):
        for pool in (queue._free_to_preload, queue._within_reach):
            queue._candidates(bare, cast.annotator, None, pool, has_skipped=True)
