"""Audits of the labels that were left empty."""

import random

import pytest

from annotations.labelling import exclude, save_review
from annotations.models import Review
from audits import formats, lifecycle, planning, recall, seats, tables
from audits.report import audit_report
from curation.erasure.services import erase_records
from tests import factories
from tests.annotations.review.client import ReviewClient
from tests.annotations.schemes import editing
from tests.audits import auditing
from tests.audits.auditing import AGREED, API, PAGES, WRONG
from tests.exports.conftest import export  # noqa: F401
from tests.factories import LOCATION, reviewed


def audit_empty(dataset, attribute="location", name="first"):
    plan = planning.plan_audit(dataset, {}, empty={attribute: "all"})
    return lifecycle.create_audit(name, plan)


def changes(audit):
    return {fate: count for fate, count in audit_report(audit)["changes"].items() if count}


@pytest.fixture
def miss(dataset, cast):
    """An item whose location all three found to be missed."""
    reviewed(dataset, cast.annotator)
    return auditing.judge(audit_empty(dataset), cast.auditors, WRONG, "It says Leeds")


def test_only_what_a_review_left_empty_is_sampled(cli, dataset, cast):
    empty, excluded, unassessed = (reviewed(dataset, cast.annotator) for _ in range(3))
    exclude(excluded, cast.annotator, "minor")
    Review.objects.filter(record=unassessed).update(unassessed=["location"])
    reviewed(dataset, cast.annotator, {"location": {"state": "uncertain"}})
    factories.record(dataset)
    made = cli("audit", "create", "first", "--empty", "Location=200")
    assert made["warnings"] == ["The empty location sample is all 1 there are, not 200."]
    assert [item.record for item in dataset.audits.get().items.all()] == [empty]


def test_nobody_who_left_it_empty_gets_a_seat(api, dataset, cast):
    record = reviewed(dataset, cast.annotator)
    save_review(record, cast.admin, factories.review_body())
    audit = audit_empty(dataset)
    assert not seats.next_seat(audit, cast.annotator)
    assert not seats.next_seat(audit, cast.admin)
    seat = api(cast.auditors[0]).post(f"{API}/first/next").json()
    assert (seat["attribute"], seat["label"]) == ("location", {"state": "empty"})
    assert "incorrect if a label was missed" in seat["rules"][0]


def test_the_report_and_datasheet_give_recall_beside_precision(cli, export, pages, dataset, cast):  # noqa: F811
    for labels in [{"location": LOCATION}] * 4 + [{}] * 8:
        reviewed(dataset, cast.annotator, labels)
    cli("audit", "create", "first", "--sample", "location=all", "--empty", "location=4")
    audit = dataset.audits.get()
    wrong = {audit.items.filter(basis=basis).first() for basis in ("reviewed", "empty")}
    for item in audit.items.order_by("pk"):
        auditing.judge(audit, cast.auditors, WRONG if item in wrong else AGREED)

    report = cli("audit", "report", "first")
    assert (report["total"]["audited"], report["total"]["errors"]) == (4, 1)
    row = report["missed"]["location"]
    assert (row["empty"], row["audited"], row["errors"], row["error_rate"]) == (8, 4, 1, 0.25)
    assert row["interval"] == pytest.approx([0.0063, 0.8059], abs=1e-4)
    # Three labels are right, and a quarter of eight are missing.
    assert (row["precision"], row["estimated_missed"], row["recall"]) == (0.75, 2, 0.6)
    assert "missed,location,recall_interval_low,0." in formats.as_csv(report)
    assert "60.00%" in pages(cast.annotator).get(f"{PAGES}/first/").text
    folder = export("v1", "--profile", "public")
    assert "| Location | 4 | 75.00% | 19.41–99.37% | 60.00% |" in (
        (folder.path / "README.md").read_text()
    )
    assert sum(line.get("unassessed") == ["location"] for line in folder.lines) == 1


def test_an_audit_of_labels_alone_says_nothing_of_misses(dataset, cast):
    report = audit_report(auditing.audit_of(dataset, cast.annotator, target=0.5))
    assert "missed" not in report.keys() | report["target"].keys() | tables.tables(report).keys()


def test_an_audit_of_empty_labels_alone_claims_no_precision(pages, cast, miss):
    report = audit_report(miss.audit)
    assert report["missed"]["location"]["precision"] is None
    assert "takes them all as right" in formats.as_markdown(report)
    assert all(each.write(report) for each in formats.FORMATS.values())
    assert "Error rate" not in pages(cast.admin).get(f"{PAGES}/first/").text


def test_the_interval_of_recall_covers_the_truth():
    draw, truth, covered = random.Random(0), 0.9 * 500 / (0.9 * 500 + 0.04 * 2500), 0
    for _ in range(100):
        wrong, missed = (sum(draw.random() < rate for _ in range(100)) for rate in (0.1, 0.04))
        low, high = recall.estimate(
            {"annotations": 500, "audited": 100, "errors": wrong},
            {"empty": 2500, "audited": 100, "errors": missed, "error_rate": missed / 100},
        )["recall_interval"]
        covered += low <= truth <= high
        assert high - low < 0.4
    assert covered >= 95


def test_a_miss_returns_to_review_and_is_corrected(api, pages, cast, miss):
    assert changes(miss.audit) == {"awaiting_correction": 1}
    assert "awaits correction" in pages(cast.admin).get(miss.get_absolute_url()).text
    task = ReviewClient(api(cast.annotator)).review_next(location=LOCATION)
    [note] = task["notes"]
    assert (note["kind"], note["attribute"]) == ("missed", "location")
    assert "It says Leeds" in note["text"]
    assert changes(miss.audit) == {"corrected": 1}
    assert miss.record.changes.last().link == miss.get_absolute_url()
    assert audit_report(miss.audit)["missed"]["location"]["errors"] == 1


def test_only_someone_else_can_keep_a_miss_empty(api, cast, miss):
    own = ReviewClient(api(cast.annotator))
    assert own.post(own.next()["task"], factories.review_body())["kept"] == ["location"]
    assert own.next() is None
    assert changes(miss.audit) == {"awaiting_correction": 1}
    ReviewClient(api(cast.admin)).review_next()
    assert Review.objects.get().unassessed == []
    assert changes(miss.audit) == {"kept": 1}


@pytest.mark.parametrize("fate", ["edited", "recalled", "erased"])
def test_what_changed_after_sampling_is_not_sent_back(pages, dataset, cast, fate):
    record = reviewed(dataset, cast.annotator)
    audit = audit_empty(dataset)
    item = auditing.judge(audit, cast.auditors[:2], WRONG)
    if fate == "edited":
        save_review(record, cast.annotator, factories.review_body(location=LOCATION))
    elif fate == "recalled":
        Review.objects.all().delete()
    else:
        erase_records(dataset, [record.pk], by=None)
    if fate != "erased":
        item = auditing.judge(audit, cast.auditors[2:], ["incorrect"])
    assert not item.sent_back
    assert changes(audit) == {fate: 1}
    assert fate in pages(cast.admin).get(item.get_absolute_url()).text


def test_a_miss_follows_a_labs_attribute_through_a_rename(api, dataset, cast):
    editing.reviewed(factories.own_scheme(dataset), cast.annotator)
    audit = audit_empty(dataset, "occupation")
    job = dataset.scheme.as_dict()["attributes"]["occupation"]
    editing.change(dataset, {"occupation": "job"}, occupation=None, job=job)
    audit.refresh_from_db()
    auditing.judge(audit, cast.auditors, ["unsupported"] * 3)
    assert audit_report(audit)["missed"]["occupation"]["errors"] == 1
    task = ReviewClient(api(cast.annotator)).next()
    assert [(note["kind"], note["attribute"]) for note in task["notes"]] == [("missed", "job")]


def test_the_planner_sizes_the_sample_for_a_target(cli, api, pages, dataset, cast):
    for _ in range(10):
        reviewed(dataset, cast.annotator)
    plan = cli("audit", "create", "a", "--empty", "auto", "--target", "50%", "--tolerate", 1)
    assert plan["attributes"] == {}
    sizes = {name: row["sampled"] for name, row in plan["empty"].items()}
    assert sizes == {"location": 8, "income": 8, "sex": 8, "interests": 0}

    body = {"name": "b", "empty": {"sex": "auto"}, "target": 0.5}
    assert api(cast.admin).post(API, body).json()["items"] == 5
    audit = dataset.audits.get(name="b")
    for _ in range(5):
        auditing.judge(audit, cast.auditors, AGREED)
    target = audit_report(audit)["target"]
    assert target["passed"] is target["missed"]["sex"]["passed"] is True

    form = {"name": "c", "method": "empty", "seed": 0, "empty-income": "3"}
    pages(cast.admin).post(f"{PAGES}/_new/", form)
    assert dataset.audits.get(name="c").items.count() == 3


def test_a_mistake_in_the_empty_sample_is_named(cli, api, dataset, cast):
    cli("audit", "create", "a", "--empty", "shoes=3", status=2)
    cli("audit", "create", "a", "--empty", "sex=3", "--tolerate", 1, status=2)
    assert "twice" in cli("audit", "create", "a", "--empty", "sex=3", "sex=4", status=1)["error"]
    reply = api(cast.admin).post(API, {"name": "a", "empty": {"shoes": 3}})
    assert reply.json()["errors"][0]["field"] == "empty"
