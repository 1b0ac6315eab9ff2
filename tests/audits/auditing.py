"""Audits for tests, made the short way."""

from audits import lifecycle, planning, seats, verdicts
from tests import factories

API = "/api/v1/datasets/main/audits"
PAGES = "/d/main/audits"
AGREED = ("correct", "correct", "correct")
SPLIT = ("correct", "incorrect", "correct")
WRONG = ("incorrect", "incorrect", "incorrect")


def start(dataset, name="first", **options):
    """An audit of every annotation."""
    plan = planning.plan_audit(dataset, dict.fromkeys(dataset.scheme, "all"), **options)
    return lifecycle.create_audit(name, plan)


def audit_of(dataset, writer, records=1, labels=None, **options):
    for _ in range(records):
        factories.reviewed(dataset, writer, labels)
    return start(dataset, **options)


def judge(audit, people, given, comment=""):
    """Each person gives a verdict on their next item. Returns the last one's item."""
    for person, verdict in zip(people, given, strict=False):
        seat = seats.next_seat(audit, person)
        verdicts.give_verdict(seat, person, verdict, comment)
    seat.item.refresh_from_db()
    return seat.item


def code(reply):
    return reply.status_code, reply.json()["errors"][0]["code"]
