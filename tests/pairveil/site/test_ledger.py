"""The ledger that people are paid from."""

import csv
import io
from datetime import UTC, datetime, timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.utils import timezone

from annotations.models import Claim, Work
from audits import seats, verdicts
from curation.erasure.services import erase_records
from curation.people.services import remove_person
from tests import factories
from tests.annotations.review.client import API, ReviewClient, propose
from tests.audits import auditing
from tests.factories import LOCATION, review_body

PAGE = "/d/main/work/"


@pytest.fixture
def reviewer(api, cast):
    return ReviewClient(api(cast.annotator))


@pytest.fixture
def clock(monkeypatch):
    """Stands still at half past ten at night in UTC, until `wait` moves it."""
    now = [datetime(2026, 3, 30, 22, 30, tzinfo=UTC)]
    monkeypatch.setattr(timezone, "now", lambda: now[-1])
    return SimpleNamespace(wait=lambda **span: now.append(now[-1] + timedelta(**span)))


def counts(cli, name="annotator", *period):
    person = cli("work", *period)["people"][name]
    return {key: n for key, n in person.items() if n and key not in ("days", "active_seconds")}


def active(cli, name="annotator"):
    return cli("work")["people"][name]["active_seconds"]


def amend(reviewer, record):
    return reviewer.post("open", {"record": record.pk, "back": True})["task"]


def test_a_record_counts_once_whatever_follows(cli, reviewer, dataset, cast):
    first, second, *_ = (factories.record(dataset) for _ in range(5))
    task = reviewer.review_next()["task"]
    reviewer.post(task, review_body())
    reviewer.post(amend(reviewer, first), review_body(location=LOCATION))
    reviewer.post(f"{reviewer.next()['task']}/exclude", {"reason": "corrupt_image"})
    reviewer.post(amend(reviewer, second), review_body())
    reviewer.post(f"{reviewer.next()['task']}/exclude", {"reason": "corrupt_image"})
    reviewer.post(f"{reviewer.next()['task']}/flag", {"reason": "Odd"})
    reviewer.post(f"{reviewer.next()['task']}/skip")
    expected = {"reviews": 2, "exclusions": 1, "flags": 1, "amendments": 2}
    assert counts(cli) == expected

    erase_records(dataset, list(dataset.records.values_list("pk", flat=True)), by=None)
    remove_person(dataset, cast.annotator, by=None)
    assert counts(cli) == expected
    assert not Work.objects.exclude(record=None).exists()


def test_a_day_that_is_over_never_changes(cli, clock, reviewer, dataset):
    record = factories.record(dataset)
    reviewer.review_next()
    clock.wait(days=1)
    reviewer.post(f"{amend(reviewer, record)}/exclude", {"reason": "corrupt_image"})
    assert counts(cli, "annotator", "--until", "yesterday") == {"reviews": 1}
    assert counts(cli, "annotator", "--since", "today") == {"amendments": 1}


def test_verdicts_count_once_and_correcting_ones_own_label_is_no_review(
    cli, reviewer, dataset, cast
):
    record = factories.record(dataset)
    reviewer.review_next(location=LOCATION)
    audit = auditing.start(dataset)
    seat = seats.next_seat(audit, cast.auditors[0])
    for verdict in ("incorrect", "incorrect", "correct"):
        verdicts.give_verdict(seat, cast.auditors[0], verdict, revise=True)
    item = auditing.judge(audit, cast.auditors[1:], auditing.WRONG)
    for _ in range(2):
        verdicts.decide(item, cast.admin, "incorrect")
    reviewer.review_next()
    erase_records(dataset, [record.pk], by=None)
    assert counts(cli) == {"reviews": 1, "amendments": 1}
    assert counts(cli, "auditor-1") == {"verdicts": 1}
    assert counts(cli, "admin") == {"decisions": 1}


def test_independent_reviews_count_for_each_and_survive_a_recall(cli, api, dataset, cast):
    admin = api(cast.admin)
    admin.patch(f"{API}settings", {"reviews_per_record": 2})
    factories.record(dataset)
    ReviewClient(api(cast.annotator)).review_next()
    ReviewClient(api(cast.auditors[0])).review_next(location=LOCATION)
    [case] = admin.get(f"{API}disagreements").json()["results"]
    assert admin.post(f"{API}disagreements/{case['id']}", review_body()).status_code == 200
    assert cli("recall", "--reviewer", "admin", "--yes")["reopened"] == 1
    assert counts(cli) == counts(cli, "auditor-1") == {"reviews": 1}
    assert counts(cli, "admin") == {"decisions": 1}


def test_an_annotator_sees_their_own_and_cannot_tell_a_check(
    cli, api, pages, reviewer, dataset, cast
):
    propose(factories.reviewed(dataset, cast.admin, {"location": LOCATION}), location=LOCATION)
    for _ in range(12):
        propose(factories.record(dataset))
    dataset.check_share = 0.9
    dataset.save()
    done = 0
    while not Claim.objects.filter(kind="check").exists():
        reviewer.review_next()
        done += 1
        own = api(cast.annotator).get(f"{API}work").json()
        assert own["total"]["reviews"] == done
    assert counts(cli) == {"reviews": done, "checks": 1}
    assert list(own["people"]) == ["annotator"]
    assert "check" not in str(own) + api(cast.annotator).get(f"{API}work?format=csv").text
    assert "Checks met" not in pages(cast.annotator).get(PAGE).text
    assert "Checks met" in pages(cast.admin).get(PAGE).text


def test_editing_is_active_time_and_an_idle_tab_is_not(cli, clock, reviewer, dataset):
    factories.record(dataset)
    task = reviewer.next()["task"]
    for minutes in (4, 4, 4, 90):
        clock.wait(minutes=minutes)
        reviewer.post(f"{task}/check", review_body())
    clock.wait(seconds=20)
    reviewer.post(task, review_body())
    assert active(cli) == 12 * 60 + 20


def test_two_tabs_do_not_count_twice(cli, clock, reviewer, dataset, cast):
    audit = auditing.audit_of(dataset, cast.admin)
    factories.record(dataset)
    task, seat = reviewer.next()["task"], seats.next_seat(audit, cast.annotator)
    clock.wait(seconds=40)
    verdicts.give_verdict(seat, cast.annotator, "correct")
    assert active(cli) == 40
    clock.wait(seconds=10)
    reviewer.post(task, review_body())
    assert active(cli) == 50


def test_days_are_the_sites_and_add_up(cli, api, clock, settings, reviewer, dataset, cast):
    settings.TIME_ZONE = "Europe/London"
    cast.annotator.username = "@kim"
    cast.annotator.save()
    for minutes in (26, 0):
        factories.record(dataset)
        clock.wait(minutes=minutes)
        task = reviewer.next()["task"]
        clock.wait(minutes=3)
        reviewer.post(task, review_body())
    file = api(cast.admin).get(f"{API}work?format=csv").text
    wanted = ("person", "day", "reviews", "active_seconds", "time_zone")
    assert [[row[key] for key in wanted] for row in csv.DictReader(io.StringIO(file))] == [
        ["'@kim", day, "1", "180", "Europe/London"] for day in ("2026-03-30", "2026-03-31")
    ]
    for period in (("--until", "30.3.2026"), ("--since", "March 31, 2026")):
        assert cli("work", *period)["people"]["@kim"]["active_seconds"] == 180


def test_an_upgrade_fills_in_earlier_work(cli, clock, reviewer, dataset, cast):
    record = factories.record(dataset)
    task = reviewer.next()["task"]
    clock.wait(seconds=30)
    reviewer.post(task, review_body(location=LOCATION))
    reviewer.post(amend(reviewer, record), review_body(location=LOCATION))
    item = auditing.judge(auditing.start(dataset), cast.auditors, auditing.SPLIT)
    verdicts.decide(item, cast.admin, "incorrect")
    reviewer.review_next()
    noted = cli("work")
    Work.objects.all().delete()
    import_module("audits.migrations.0004_fill_work").fill(apps, None)
    assert cli("work") == noted
    assert noted["total"]["active_seconds"] == 30


def test_a_wrong_period_is_named(cli, api, pages, cast):
    cli("work", "--since", "soon", status=2)
    assert "is after" in cli("work", "--since", "today", "--until", "yesterday", status=1)["error"]
    [error] = api(cast.admin).get(f"{API}work?until=3/4/2026").json()["errors"]
    assert error["field"] == "until"
    assert "could be two days" in pages(cast.admin).get(f"{PAGE}?since=3/4/2026").text
    assert "is after" in pages(cast.admin).get(f"{PAGE}?since=today&until=yesterday").text
