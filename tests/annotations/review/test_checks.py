"""Nothing that a reviewer can do tells a planted check from a first review."""

import pytest

from annotations.models import Change, Claim, Label, Review, Vote
from annotations.quality import planting
from annotations.quality.comparing import mends
from annotations.quality.measuring import measure
from annotations.quality.shares import set_shares
from annotations.review import flags
from modeling.schema.scheme import PAPER
from tests import factories
from tests.annotations.review.client import propose
from tests.factories import INTERESTS, LOCATION, review_body

CACTI = review_body(interests=INTERESTS | {"value": "Cacti"})
TRUE = review_body(interests=INTERESTS)
STEPS = {
    "submit": ("", CACTI),
    "amend": ("", TRUE),
    "skip": ("/skip", None),
    "exclude": ("/exclude", {"reason": "corrupt_image"}),
    "minor": ("/exclude", {"reason": "minor"}),
    "flag": ("/flag", {"reason": "Odd"}),
    "vote": ("/vote", {"private": True}),
}


@pytest.fixture
def settled(dataset, cast, always_plant):
    """The record of the first thing in everyone's queue, which is a check."""
    propose(factories.record(dataset), interests=INTERESTS)
    return factories.reviewed(dataset, cast.auditors[0])


def what_shows(me, steps):
    """Take the next record and do `steps`, looking at everything after each."""
    task = me.next()
    record, before, seen = task["record"]["id"], me.get("queue"), []
    for step in steps:
        path, body = STEPS.get(step, (None, None))
        reply = (
            me.post(f"{task['task']}{path}", body) if step in STEPS else me.post(step, status=204)
        )
        queue, recent = me.get("queue"), me.get("recent")["results"]
        seen += [
            reply and reply.get("outcome"),
            [queue[key] - before[key] for key in ("waiting", "skipped")],
        ]
        seen.append([each["record"] for each in recent[:1]] == [record])
        if step == "skip" and task["kind"] == "first":
            continue
        opened = me.client.post("/api/v1/datasets/main/review/open", {"record": record})
        seen.append(opened.status_code)
        if opened.status_code == 200:
            is_same, task = opened.json()["task"] == task["task"], opened.json()
            seen += [is_same, *(task[key] for key in ("kind", "version", "notes", "vote"))]
            seen.append(task["form"] == task["proposal"] or task["form"])
    return record, seen


@pytest.mark.parametrize(
    "steps",
    [
        "vote submit amend skip exclude amend flag",
        "exclude vote amend",
        "minor amend",
        "flag",
        "skip unskip submit",
    ],
)
def test_a_check_and_a_first_review_end_alike(reviewer, cast, dataset, settled, steps):
    factories.record(dataset)
    me = reviewer(cast.annotator)
    (first, on_check), (second, on_record) = (what_shows(me, steps.split()) for _ in range(2))
    assert first == settled.pk != second
    assert on_check == on_record


def test_the_count_falls_by_one_after_each_record_and_ends_at_zero(reviewer, cast, dataset):
    for _ in range(8):
        factories.reviewed(dataset, cast.admin)
    for _ in range(30):
        propose(factories.record(dataset))
    set_shares(dataset, check_share=0.5)
    me = reviewer(cast.annotator)
    for left in range(me.get("queue")["waiting"], 0, -1):
        task = me.next()
        me.post("preload", status=200 if left > 1 else 204)
        assert me.get("queue")["waiting"] == left
        me.post(task["task"], task["proposal"])
    assert me.next() is None and Claim.objects.filter(kind="check").exists()


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_checks_make_up_their_share(cast, share):
    planted = sum(map(planting.checks_before(cast.annotator, share), range(20_000)))
    assert planted / (planted + 20_000) == pytest.approx(share, abs=0.02)


def test_no_answer_to_a_check_enters_the_dataset(reviewer, cast, settled):
    def stored():
        return [list(model.objects.values()) for model in (Review, Label, Change, Vote)]

    before = stored()
    assert (
        what_shows(reviewer(cast.annotator), ["vote", "submit", "amend", "vote"])[0] == settled.pk
    )
    assert stored() == before


def test_an_admin_amends_the_stored_review_unless_going_back(reviewer, cast, settled):
    admin = reviewer(cast.admin)
    admin.post(admin.next()["task"], CACTI)
    for back, value in ((True, "Cacti"), (False, "Houseplants")):
        opened = admin.post("open", {"record": settled.pk, "back": back})
        assert opened["form"]["labels"]["interests"]["value"] == value
    admin.post(opened["task"], review_body())
    assert not settled.labels.exists() and admin.get("recent")["count"] == 1


def test_a_check_is_withdrawn_when_its_record_is_excluded(reviewer, cast, settled):
    me = reviewer(cast.annotator)
    check = me.next()
    flags.report(settled, cast.researcher, "", minor=True)
    me.post(check["task"], TRUE, status=409)
    assert me.next()["record"]["id"] != settled.pk


def test_another_wrong_label_is_no_catch_and_every_check_is_met(reviewer, cast, dataset, settled):
    me, steps = reviewer(cast.annotator), ["submit", "amend", "flag", "exclude", "skip"]
    for _ in steps[1:]:
        factories.reviewed(dataset, cast.admin)
    for step in steps:
        path, body = STEPS[step]
        me.post(f"{me.next()['task']}{path}", body)
    (row,) = measure(dataset).reviewers
    assert (row.caught.hits, row.caught.trials, row.passed_on) == (1, 5, 3)


@pytest.mark.parametrize(
    ("given", "is_caught"),
    [
        ("Leeds, UK", True),
        ("Headingley, Leeds, UK", True),
        ("United Kingdom", True),
        ("London, England, UK", False),
    ],
)
def test_a_place_is_mended_by_the_settled_place(given, is_caught):
    truth = LOCATION | {"country": "GB"}
    wrong = truth | {"value": "Osaka, Japan", "country": "JP"}
    assert mends(PAPER["location"], wrong, truth, truth | {"value": given}) is is_caught


def test_keeping_the_planted_interest_beside_the_true_one_mends_nothing():
    wrong, both = (INTERESTS | {"value": each} for each in ("Chess", "Chess; Houseplants"))
    assert not mends(PAPER["interests"], wrong, INTERESTS, both)
