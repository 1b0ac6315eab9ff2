from datetime import timedelta

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from annotations.labelling import save_review
from audits import seats, staffing
from audits.models import Seat
from audits.progress import waiting_for
from audits.report import audit_report
from audits.tables import caveats
from curation.people.services import remove_person
from tests import factories
from tests.audits import auditing
from tests.audits.auditing import API, PAGES, code

NEXT = f"{API}/first/next"
CORRECT = {"verdict": "correct"}


def seat_url(reply):
    return f"{API}/first/seats/{reply['seat']}"


def expire():
    Seat.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


def test_next_gives_the_same_seat_until_it_is_judged(api, dataset, cast):
    auditing.audit_of(dataset, cast.annotator, labels={"location": factories.LOCATION})
    client = api(cast.auditors[0])
    reply = client.post(NEXT).json()
    assert (reply["attribute"], reply["label"]["value"]) == ("location", "Leeds, England, UK")
    assert reply["record"]["caption"] == factories.CAPTION
    assert client.get(reply["record"]["image"])["Content-Type"] == "image/jpeg"
    assert client.post(NEXT).json()["seat"] == reply["seat"]
    assert client.post(seat_url(reply), CORRECT | {"comment": None}).status_code == 200
    assert client.post(NEXT).status_code == 204


def test_an_item_takes_three_people_and_never_its_writer(api, dataset, cast):
    auditing.audit_of(dataset, cast.annotator)
    assert api(cast.annotator).post(NEXT).status_code == 204
    assert len({api(person).post(NEXT).json()["seat"] for person in cast.auditors}) == 3
    assert api(cast.admin).post(NEXT).status_code == 204


def test_a_label_stays_its_writers_until_someone_changes_its_value(dataset, cast):
    records = [factories.reviewed(dataset, cast.annotator) for _ in range(2)]
    for record, change in zip(records, ({"hardness": 3}, {"value": "Baking"}), strict=True):
        label = factories.INTERESTS | change
        save_review(record, cast.admin, factories.review_body(interests=label))
    audit = auditing.start(dataset)
    assert seats.next_seat(audit, cast.admin) is None
    assert seats.items_left(audit, cast.annotator) == 1
    assert seats.next_seat(audit, cast.annotator).item.record == records[1]


def test_the_database_itself_refuses_a_bad_seat(dataset, cast):
    audit = auditing.audit_of(dataset, cast.annotator)
    auditing.judge(audit, cast.auditors, ["correct"])
    free = audit.seats.filter(number=3)
    for change in (
        {"user": cast.auditors[0]},
        {"user": cast.annotator},
        {"number": 4},
        {"verdict": "correct", "judged_at": timezone.now()},
    ):
        with pytest.raises(IntegrityError), transaction.atomic():
            free.update(**change)
    assert free.update(user=cast.admin) == 1


def test_a_team_of_three_can_be_let_audit_its_own_labels(api, pages, dataset):
    team = [factories.person(dataset, name, "admin") for name in ("ada", "bo", "cy")]
    audit = auditing.audit_of(dataset, team[0])
    auditing.judge(audit, team[1:], auditing.AGREED)
    client = pages(team[0])
    assert "Too few people" in client.get(f"{PAGES}/first/").text
    client.post(f"{PAGES}/first/change/", {"action": "allow-own-labels"})
    audit.refresh_from_db()
    assert auditing.judge(audit, team, ["correct"]).state == "settled"
    assert caveats(audit_report(audit)) == ["People were allowed to audit labels that they wrote."]
    assert api(team[0]).patch(f"{API}/first", {"own_labels": False}).status_code == 409


def test_an_expired_seat_returns_and_its_late_verdict_is_refused(api, dataset, cast):
    audit = auditing.audit_of(dataset, cast.annotator)
    late, stand_in = api(cast.auditors[0]), api(cast.admin)
    held = [api(person).post(NEXT).json() for person in cast.auditors]
    assert stand_in.post(NEXT).status_code == 204
    expire()
    assert stand_in.post(NEXT).json()["seat"] == held[0]["seat"]
    assert code(late.post(seat_url(held[0]), CORRECT)) == (409, "stale")
    # Nobody took this one, so the work is not thrown away.
    assert api(cast.auditors[1]).post(seat_url(held[1]), CORRECT).status_code == 200
    expire()
    assert audit.seats.exclude(verdict="").get().user == cast.auditors[1]
    assert seats.next_seat(audit, cast.auditors[1]) is None


def test_someone_who_leaves_is_replaced_at_once_and_their_verdicts_stay(dataset, cast):
    audit = auditing.audit_of(dataset, cast.admin, records=2)
    leaver, *stayers = cast.auditors
    auditing.judge(audit, cast.auditors, auditing.AGREED)
    held = seats.next_seat(audit, leaver)
    auditing.judge(audit, stayers, auditing.AGREED)
    for person in (leaver, cast.annotator):
        remove_person(dataset, person, by=None)
    assert "three seats of 1 item." in staffing.shortage_of(audit)

    newcomer = factories.person(dataset, "newcomer", "annotator")
    assert staffing.shortage_of(audit) == ""
    assert seats.next_seat(audit, newcomer) == held
    auditing.judge(audit, [newcomer], ["correct"])
    report = audit_report(audit)
    assert report["finished"] and leaver.username in [row["name"] for row in report["auditors"]]


def test_a_skipped_item_comes_back_last(api, dataset, cast):
    auditing.audit_of(dataset, cast.annotator, records=2)
    client = api(cast.auditors[0])
    first = client.post(NEXT).json()
    assert client.post(f"{seat_url(first)}/skip").status_code == 200
    second = client.post(NEXT).json()
    assert second["item"] != first["item"]
    api(cast.admin).post(f"{seat_url(second)}/skip")
    assert client.post(seat_url(second), CORRECT).status_code == 200
    assert client.post(NEXT).json()["item"] == first["item"]


def test_preloading_claims_nothing(dataset, cast):
    audit = auditing.audit_of(dataset, cast.annotator, records=2)
    held = seats.next_seat(audit, cast.admin)
    assert seats.upcoming(audit, cast.admin) == audit.items.exclude(pk=held.item_id).get()
    assert audit.seats.exclude(user=None).get() == held


def test_what_waits_for_each_person(dataset, cast):
    audit = auditing.audit_of(dataset, cast.annotator, records=3)
    auditing.judge(audit, cast.auditors, auditing.SPLIT)
    seats.next_seat(audit, cast.admin)
    assert waiting_for(dataset, cast.admin, "admin") == [(audit, 2, 1)]
    assert waiting_for(dataset, cast.auditors[0], "annotator") == [(audit, 2, 0)]
    assert waiting_for(dataset, cast.annotator, "annotator") == []
    assert waiting_for(dataset, cast.researcher, "researcher") == []


def test_a_claim_and_a_verdict_take_few_queries(api, dataset, cast, django_assert_max_num_queries):
    auditing.audit_of(dataset, cast.annotator, records=3)
    client = api(cast.auditors[0])
    with django_assert_max_num_queries(23):
        client.post(seat_url(client.post(NEXT).json()), CORRECT)
