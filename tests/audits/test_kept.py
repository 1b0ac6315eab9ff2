"""A label that an audit rejected, and that is submitted again unchanged."""

import pytest
from django.urls import reverse

from annotations.models import Label
from audits import tables
from audits.report import audit_report
from curation.models import Membership
from tests.annotations.review.client import ReviewClient
from tests.audits import auditing
from tests.factories import INTERESTS, review_body

SAME = review_body(interests=INTERESTS)
BAKING = review_body(interests=INTERESTS | {"value": "Baking"})


@pytest.fixture
def audit(dataset, cast):
    made = auditing.audit_of(dataset, cast.annotator)
    auditing.judge(made, cast.auditors, auditing.WRONG)
    return made


@pytest.fixture
def writer(api, cast):
    return ReviewClient(api(cast.annotator))


def state(audit):
    report = audit_report(audit)
    (fate,) = (name for name, count in report["changes"].items() if count)
    return fate, Label.objects.targets(audit.dataset_id).count()


def amend(client, audit, body):
    return client.post(client.post("open", {"record": audit.items.get().record_id})["task"], body)


@pytest.mark.parametrize(
    "touch", [{}, {"certainty": 4}, {"note": "many plants"}, {"value": "HOUSEPLANTS"}]
)
def test_its_writer_cannot_make_it_a_target_again(audit, writer, touch):
    task, body = writer.next()["task"], review_body(interests=INTERESTS | touch)
    assert [writer.post(task, body)["kept"] for _ in range(2)] == [["interests"]] * 2
    assert state(audit) == ("kept", 0)
    assert writer.next() is None and writer.get("queue")["waiting"] == 0


@pytest.mark.parametrize(("body", "fate"), [(SAME, "kept"), (BAKING, "corrected")])
def test_someone_else_decides(api, audit, writer, cast, body, fate):
    writer.review_next(interests=INTERESTS)
    other = ReviewClient(api(cast.admin))
    task = other.next()
    assert [each["kind"] for each in task["notes"]] == ["correction", "kept"]
    assert "kept" not in other.post(task["task"], body)
    assert state(audit) == (fate, 1) and other.next() is None


def test_correcting_it_and_changing_it_back_is_keeping_it(audit, writer):
    writer.post(writer.next()["task"], BAKING)
    assert state(audit) == ("corrected", 1)
    amend(writer, audit, SAME)
    assert state(audit) == ("kept", 0)


def test_with_nobody_else_left_the_admin_is_told(api, pages, dataset, cast):
    audit = auditing.audit_of(dataset, cast.admin)
    auditing.judge(audit, cast.auditors, auditing.WRONG)
    admin, home = ReviewClient(api(cast.admin)), reverse("home", args=["main"])
    admin.review_next(interests=INTERESTS)
    assert "second reviewer" not in pages(cast.admin).get(home).text
    Membership.objects.filter(role="annotator").delete()
    assert "Find a second reviewer for 1 record" in pages(cast.admin).get(home).text
    assert amend(admin, audit, SAME)["kept"] and state(audit) == ("kept", 0)
    amend(admin, audit, BAKING)
    assert "second reviewer" not in pages(cast.admin).get(home).text


def test_a_public_datasheet_says_kept(audit, writer, cli, tmp_path):
    writer.review_next(interests=INTERESTS)
    cli("export", "v1", "--out", tmp_path / "v1", "--profile", "public")
    datasheet = (tmp_path / "v1" / "README.md").read_text()
    assert "Sent back and kept unchanged" in datasheet and "and corrected" not in datasheet
    assert "Kept labels that are targets again: 0." in datasheet


def test_a_report_that_an_earlier_release_holds_still_reads(audit):
    report = audit_report(audit)
    del report["changes"]["kept"], report["kept_as_targets"]
    assert tables.tables(report)["changes"].rows == [["Sent back, awaiting correction", "1"]]
