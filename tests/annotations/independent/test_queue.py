from collections import Counter
from datetime import timedelta
from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotations.models import Claim, Label, Opinion, Review, Task
from annotations.review import queue
from tests import factories
from tests.annotations.independent.helpers import YORK, amend, at, give, location
from tests.annotations.review.client import API, at_once, propose
from tests.factories import LOCATION


def test_two_people_get_a_record_and_their_agreement_is_the_label(dataset, cast, api, reviewer):
    assert api(cast.admin).patch(f"{API}settings", {"reviews_per_record": 2}).status_code == 200
    propose(factories.record(dataset), location=LOCATION)
    ann, bob, cy = map(reviewer, cast.auditors)
    first, second = ann.next(), bob.next()
    assert first["record"] == second["record"]
    assert first["proposal"]
    assert second["proposal"] is None
    assert second["form"]["labels"]["location"] == {"state": "empty"}
    assert cy.next() is None

    ann.post(first["task"], factories.review_body(location=LOCATION))
    assert not Review.objects.exists()
    assert ann.next() is None
    bob.post(second["task"], factories.review_body(location=LOCATION | {"value": "leeds, UK"}))
    assert Label.objects.get().value == LOCATION["value"]


def test_every_reviewer_can_be_given_the_proposal(record, team, ask):
    ask(2, proposal_for_all=True)
    propose(record, location=LOCATION)
    assert all(person.next()["proposal"] for person in team[:2])


def test_a_preloaded_second_seat_has_no_proposal(dataset, team):
    for _ in range(2):
        propose(factories.record(dataset), location=LOCATION)
    for person in team[:2]:
        person.next()
        person.post("preload")
    give(team[0]), give(team[1])
    assert [bool(person.next()["proposal"]) for person in team[:2]] == [True, False]


def test_a_share_of_the_records_gets_the_reviews(dataset, team, ask):
    ask(3, independent_share=0.5)
    records = [factories.record(dataset) for _ in range(16)]
    given = Counter()
    for person in team:
        while person.next():
            given[give(person)["record"]["id"]] += 1
    assert set(given.values()) == {1, 3}
    assert all(location(each) for each in records)


@pytest.mark.parametrize(
    "wrong", [{"reviews_per_record": 0}, {"reviews_per_record": 10}, {"independent_share": 20}]
)
def test_a_setting_out_of_range_is_refused(api, cast, wrong):
    [error] = api(cast.admin).patch(f"{API}settings", wrong).json()["errors"]
    assert error["field"] in wrong


def test_a_skipped_or_abandoned_seat_goes_to_someone_else(record, team, cast, reviewer):
    ann, bob, cy = team
    ann.post(f"{ann.next()['task']}/skip")
    late, _ = bob.next(), give(cy)
    admin = reviewer(cast.admin)
    assert admin.next() is None
    Opinion.objects.filter(state="held").update(lease_until=timezone.now() - timedelta(seconds=1))
    taken = admin.next()
    bob.post(late["task"], at(YORK), 409)
    admin.post(taken["task"], at(LOCATION))
    assert location(record) == (LOCATION["value"],)


def test_nobody_reviews_a_record_twice(record, team):
    ann = team[0]
    first = give(ann)
    ann.post(first["task"], at(LOCATION))
    assert amend(ann, record, YORK)["form"]["labels"]["location"]["value"] == LOCATION["value"]
    assert not Review.objects.exists()
    give(team[1], YORK)
    assert location(record) == (YORK["value"],)


def test_going_back_after_agreement_asks_an_admin(record, team):
    give(team[0]), give(team[1], LOCATION | {"certainty": 3})
    assert [each["record"] for each in team[1].get("recent")["results"]] == [record.pk]
    assert amend(team[1], record, YORK)["form"]["labels"]["location"]["certainty"] == 3
    assert (location(record), record.tasks.get().state) == ((LOCATION["value"],), "disputed")
    amend(team[1], record, LOCATION)
    assert record.tasks.get().state == "done"


@pytest.mark.parametrize(
    ("reasons", "state", "excluded"),
    [
        (["minor"], "done", ["minor"]),
        (["corrupt_image"], "open", []),
        (["corrupt_image", None], "disputed", []),
        (["corrupt_image", "corrupt_image"], "done", ["corrupt_image"]),
    ],
)
def test_an_exclusion_is_a_review_unless_it_protects_someone(
    record, team, reasons, state, excluded
):
    for person, reason in zip(team, reasons, strict=False):
        if reason:
            person.post(f"{person.next()['task']}/exclude", {"reason": reason})
        else:
            give(person)
    assert record.tasks.get().state == state
    assert list(Review.objects.values_list("excluded_for", flat=True)) == excluded


def test_a_flag_holds_the_record_and_keeps_the_reviews(record, team, cast, reviewer):
    give(team[0])
    team[1].post(f"{team[1].next()['task']}/flag", {"reason": "Is this a child's room?"})
    assert team[2].next() is None
    admin = reviewer(cast.admin)
    form = admin.post("open", {"record": record.pk})["form"]
    assert form["labels"]["location"] == {"state": "empty"}
    admin.post(f"flags/{record.flags.get().pk}/resolve", {"note": "No."}, 204)
    give(team[2])
    assert location(record)


def test_lowering_the_number_settles_what_has_enough(dataset, team, ask):
    done, in_hand = factories.record(dataset), factories.record(dataset)
    give(team[0])
    task = team[0].next()
    ask(1)
    assert location(done)
    assert team[1].next() is None
    team[0].post(task["task"], at(YORK))
    assert location(in_hand) == (YORK["value"],)


def test_raising_the_number_leaves_labels_and_open_forms(dataset, cast, reviewer, ask):
    done, in_hand = factories.record(dataset), factories.record(dataset)
    ann, bob, cy = map(reviewer, cast.auditors)
    give(ann)
    task = ann.next()
    ask(2)
    assert give(bob)["record"]["id"] == in_hand.pk
    assert cy.next() is None
    ann.post(task["task"], at(LOCATION))
    assert location(done) and location(in_hand)


def test_a_record_that_nobody_is_left_to_review_is_noticed(record, cast, ask, reviewer, dataset):
    ask(6)
    for person in (cast.admin, cast.annotator, *cast.auditors):
        give(reviewer(person))
    assert queue.left_to_nobody(dataset).count() == 1


def test_no_check_is_planted_among_blank_forms(dataset, cast, team, always_plant):
    propose(factories.record(dataset), location=LOCATION)
    give(team[0])
    factories.reviewed(dataset, cast.annotator, {"location": LOCATION})
    assert team[1].get("queue")["waiting"] == 1
    assert team[1].next()["proposal"] is None
    assert not Claim.objects.filter(kind="check").exists()


def test_one_review_never_reads_the_seats(record, cast, reviewer):
    with CaptureQueriesContext(connection) as queries:
        give(reviewer(cast.annotator))
    assert not any(Opinion._meta.db_table in each["sql"] for each in queries)


@pytest.mark.django_db(transaction=True)
def test_people_at_once_fill_each_seat_once(dataset, cast, team, reviewer):
    records = [factories.record(dataset) for _ in range(6)]

    def work(person):
        while task := person.next():
            person.post(task["task"], at(LOCATION))

    people = [*team, reviewer(cast.annotator)]
    at_once([partial(work, person) for person in people])
    for person in people:
        work(person)
    assert Counter(Opinion.objects.values_list("record", flat=True)) == {x.pk: 2 for x in records}
    assert set(Task.objects.values_list("state", flat=True)) == {"done"}
