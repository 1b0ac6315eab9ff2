import re
from importlib import import_module

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.urls import reverse

from annotations.models import Flag, Label, Review, Task
from annotations.review.flags import flagged
from curation.erasure.services import erase_records
from tests import factories
from tests.annotations.review.client import API, propose
from tests.audits import auditing
from tests.factories import review_body

MINOR = "1 record reported as about a minor"


@pytest.fixture
def flag(reviewer, cast, dataset):
    factories.record(dataset)
    me = reviewer(cast.annotator)
    task = me.next()["task"]
    assert me.refused(f"{task}/flag", {"reason": " "}) == [("reason", "blank")]
    for _ in range(2):
        me.post(f"{task}/flag", {"reason": "Is <b>this</b> a child?"})
    return flagged(dataset).get()


def test_a_flagged_record_leaves_the_queue_and_waits_for_an_admin(flag, reviewer, cast, pages):
    assert reviewer(cast.admin).next() is None
    reviewer(cast.annotator).post("open", {"record": flag.record_id}, status=409)
    (listed,) = reviewer(cast.admin).get("flags")["results"]
    assert (listed["reason"], listed["flagged_by"]) == ("Is <b>this</b> a child?", "annotator")
    page = pages(cast.admin).get(reverse("review:flags", args=["main"]))
    assert "Is &lt;b&gt;this&lt;/b&gt; a child?" in page.text
    assert flag.record.changes.count() == 1


def test_an_answer_reaches_the_next_reviewer(flag, reviewer, cast, pages):
    pages(cast.admin).post(reverse("review:resolve", args=["main", flag.pk]), {"note": "An adult"})
    assert reviewer(cast.annotator).next()["notes"][0]["text"] == "An adult"
    reviewer(cast.admin).post(f"flags/{flag.pk}/resolve", {}, status=409)


def test_an_admin_can_exclude_it(flag, reviewer, cast, dataset):
    admin = reviewer(cast.admin)
    assert "corrupt_image" in str(
        admin.post(f"flags/{flag.pk}/resolve", {"exclude_for": "dull"}, 400)
    )
    assert flagged(dataset).exists()
    admin.post(f"flags/{flag.pk}/resolve", {"exclude_for": "minor"}, status=204)
    assert Review.objects.get().excluded_for == "minor" and admin.next() is None


def test_an_admin_can_review_it(flag, reviewer, cast):
    admin = reviewer(cast.admin)
    opened = admin.post("open", {"record": flag.record_id})
    assert opened["notes"][0]["text"] == flag.reason
    admin.post(opened["task"], review_body())
    assert Task.objects.get().state == "done"


def test_dismissing_a_flag_on_a_settled_record_leaves_it_settled(reviewer, cast, dataset):
    record = factories.reviewed(dataset, cast.annotator)
    me = reviewer(cast.annotator)
    me.post(f"{me.post('open', {'record': record.pk})['task']}/flag", {"reason": "Unsure now"})
    reviewer(cast.admin).post(f"flags/{flagged(dataset).get().pk}/resolve", {}, status=204)
    assert me.next() is None and record.labels.count() == 1


def test_an_answer_returns_a_settled_record_to_review_with_the_note(reviewer, cast, dataset):
    factories.record(dataset)
    record = factories.reviewed(dataset, cast.annotator)
    me = reviewer(cast.annotator)
    me.post(f"{me.post('open', {'record': record.pk})['task']}/flag", {"reason": "Unsure now"})
    reviewer(cast.admin).post(f"flags/{flagged(dataset).get().pk}/resolve", {"note": "Cacti"}, 204)
    task = me.next()
    assert (task["record"]["id"], task["notes"][0]["text"]) == (record.pk, "Cacti")
    assert task["form"]["labels"]["interests"]["value"] == "Houseplants"


def report(client, record, status=204, **body):
    reply = client.post(f"{API}records/{record.pk}/report", body)
    assert reply.status_code == status
    return reply.text


def home(client):
    return client.get(reverse("home", args=["main"])).text


@pytest.mark.parametrize(
    ("path", "reason", "excluded_for", "shown"),
    [
        ("exclude", "minor", "minor", MINOR),
        ("exclude", "corrupt_image", "", "1 flagged record"),
        ("flag", "A child?", "", "1 flagged record"),
    ],
)
def test_a_report_on_a_check_reaches_the_admin(
    reviewer, pages, cast, dataset, always_plant, path, reason, excluded_for, shown
):
    settled = factories.reviewed(dataset, cast.auditors[0])
    propose(factories.record(dataset))
    me, admin = reviewer(cast.annotator), pages(cast.admin)
    me.post(f"{me.next()['task']}/{path}", {"reason": reason})
    (listed,) = reviewer(cast.admin).get("flags")["results"]
    assert (listed["record"], listed["planted"]) == (settled.pk, "interests")
    assert shown in home(admin) and shown not in home(pages(cast.annotator))
    assert "wrong interests label" in admin.get(reverse("review:flags", args=["main"])).text
    review = Review.objects.get()
    assert (review.excluded_for, review.reviewer) == (excluded_for, cast.auditors[0])


def test_excluding_a_minor_in_review_tells_the_admin(reviewer, pages, cast, dataset):
    factories.record(dataset)
    me = reviewer(cast.annotator)
    me.post(f"{me.next()['task']}/exclude", {"reason": "minor"})
    assert MINOR in home(pages(cast.admin))
    reviewer(cast.admin).post(f"flags/{flagged(dataset).get().pk}/resolve", {}, status=204)
    assert MINOR not in home(pages(cast.admin))
    assert Review.objects.get().excluded_for == "minor" and me.next() is None


def test_a_reported_minor_is_out_until_an_admin_restores_it(api, reviewer, cast, dataset):
    record = factories.reviewed(dataset, cast.annotator)
    assert "Say what an admin should look at" in report(api(cast.researcher), record, status=400)
    for _ in range(2):
        report(api(cast.researcher), record, minor=True)
    assert Flag.objects.count() == 1 and not Label.objects.targets(dataset.pk).exists()
    reviewer(cast.annotator).post("open", {"record": record.pk}, status=409)
    admin = reviewer(cast.admin)
    opened = admin.post("open", {"record": record.pk})
    admin.post(opened["task"], opened["form"])
    assert Label.objects.targets(dataset.pk).exists() and not flagged(dataset).exists()


def test_a_record_that_an_admin_keeps_out_stays_out(api, pages, reviewer, cast, dataset):
    record = factories.reviewed(dataset, cast.annotator)
    admin, me = pages(cast.admin), reviewer(cast.annotator)
    report(api(cast.researcher), record, reason="A copy?")
    admin.post(reverse("review:resolve", args=["main", flagged(dataset).get().pk]), {"note": "No"})
    report(api(cast.researcher), record, minor=True)

    page = admin.get(reverse("review:flags", args=["main"])).text
    address, button = re.search(r'action="(.+?)".*<button(.*)>Keep it out', page).groups()
    admin.post(address, dict(re.findall(r'name="(\w+)" value="(\w+)"', button)))

    me.post("open", {"record": record.pk}, status=403)
    assert Review.objects.get().excluded_for == "minor" and me.next() is None
    assert not flagged(dataset).exists()


def test_a_report_does_not_become_its_reviewers_last_record(api, reviewer, cast, dataset):
    reported, last = (factories.reviewed(dataset, cast.annotator) for _ in range(2))
    report(api(cast.researcher), reported, minor=True)
    assert reviewer(cast.annotator).get("recent")["results"][0]["record"] == last.pk


def test_a_report_takes_a_record_from_its_reviewer_and_a_dismissal_returns_it(
    api, reviewer, cast, dataset
):
    record, me = factories.record(dataset), reviewer(cast.annotator)
    task = me.next()
    report(api(cast.researcher), record, reason="A copy?")
    me.post(task["task"], review_body(), status=409)
    reviewer(cast.admin).post(f"flags/{flagged(dataset).get().pk}/resolve", {}, status=204)
    assert me.next()["record"]["id"] == record.pk


def test_no_flag_is_closed_unseen(flag, api, reviewer, cast, dataset):
    admin = reviewer(cast.admin)
    opened = admin.post("open", {"record": flag.record_id})
    report(api(cast.researcher), flag.record, reason="An address shows")
    admin.post(opened["task"], review_body(), status=409)
    admin.post(f"flags/{flag.pk}/resolve", {"note": "An adult"}, status=204)
    assert flagged(dataset).get().reason == "An address shows" and admin.next() is None
    opened = admin.post("open", {"record": flag.record_id})
    assert [each["text"] for each in opened["notes"]] == ["An adult", "An address shows"]
    admin.post(opened["task"], review_body())
    assert not flagged(dataset).exists()


def test_an_auditors_report_keeps_their_seat_and_shows_no_verdict(api, cast, dataset):
    audit = auditing.audit_of(dataset, cast.annotator)
    auditor, admin, item = api(cast.auditors[0]), api(cast.admin), audit.items.get()
    seat = auditor.post(f"{auditing.API}/first/next").json()["seat"]
    before = admin.get(f"{auditing.API}/first/items/{item.pk}").json()
    report(auditor, item.record, minor=True, reason="A school uniform")
    assert admin.get(f"{auditing.API}/first/items/{item.pk}").json() == before
    assert auditor.post(f"{auditing.API}/first/next").json()["seat"] == seat


def test_a_flag_that_an_earlier_version_stored_still_waits(flag, dataset):
    Flag.objects.all().delete()
    then = MigrationLoader(connection).project_state(("annotations", "0003_fill_flags")).apps
    import_module("annotations.migrations.0003_fill_flags").fill_flags(then, None)
    filled = flagged(dataset).get()
    assert (filled.record, filled.reason, filled.flagged_by) == (
        flag.record,
        flag.reason,
        "annotator",
    )


def test_erasure_takes_a_flags_words_with_it(flag, dataset):
    erase_records(dataset, [flag.record_id])
    assert not Flag.objects.exists()


@pytest.mark.parametrize("role", ["annotator", "admin"])
def test_a_records_own_address_leads_on_to_a_page_that_opens(pages, cast, dataset, role):
    client, record = pages(getattr(cast, role)), factories.record(dataset)
    screen = client.get(reverse("review:amend", args=["main", record.pk]))
    assert client.get(screen.context["leave_to"]).status_code == 200
