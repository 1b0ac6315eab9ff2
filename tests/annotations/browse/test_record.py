from annotations.labelling import save_review
from annotations.models import Proposal
from audits import lifecycle, planning, seats, verdicts
from curation.identity import author_hash
from tests import factories
from tests.factories import INCOME, LOCATION


def page_of(record):
    return f"/d/main/records/{record.pk}/"


def call_of(record):
    return f"/api/v1/datasets/main/records/{record.pk}"


def test_it_shows_provenance_proposals_and_who_changed_what(dataset, cast, pages, api):
    labels = {"location": LOCATION, "income": INCOME}
    record = factories.reviewed(dataset, cast.annotator, labels, provenance="posts.jsonl, line 3")
    moved = labels | {"location": LOCATION | {"value": "York, England, UK", "confirm": "Moved"}}
    save_review(record, cast.admin, factories.review_body(**moved))
    guess = {"location": {"state": "concrete", "value": "Hull, UK"}}
    Proposal.objects.create(record=record, agent="privacy", model="small-model", content=guess)
    Proposal.objects.create(record=record, agent="utility", model="m", failure="It refused.")

    shown = pages(cast.researcher).get(page_of(record)).text
    for words in ("posts.jsonl, line 3", "Hull, UK", "It refused.", "45,000 USD per year"):
        assert words in shown
    amended = shown[shown.index("Amended") :]
    assert amended.index("by admin") < amended.index("Leeds, England") < amended.index("York")

    latest, first = api(cast.researcher).get(call_of(record)).json()["history"]
    assert (first["user"], latest["user"]) == ("annotator", "admin")
    assert latest["old"]["location"]["value"] == "Leeds, England, UK"
    assert latest["new"]["location"]["value"] == "York, England, UK"


def test_it_leads_to_the_same_post_and_picture_and_never_to_the_author(dataset, cast, pages, api):
    record = factories.record(dataset, author="fern", post_id="g1")
    same = [factories.record(dataset, post_id="g1"), factories.record(dataset, image=record.image)]
    factories.record(dataset, author="fern")
    reply = api(cast.admin).get(call_of(record))
    assert [each["id"] for each in reply.json()["related"]] == [each.pk for each in same]
    assert author_hash("fern") not in reply.text + pages(cast.admin).get(page_of(record)).text


def test_peoples_text_stays_text(dataset, cast, pages):
    record = factories.record(dataset, caption="<b>bold</b>", permalink="javascript:void(0)")
    for url in (page_of(record), "/d/main/records/"):
        shown = pages(cast.admin).get(url).text
        assert "&lt;b&gt;bold" in shown and "<b>" not in shown and 'href="javascript' not in shown


def test_only_an_admin_is_offered_erasure(dataset, cast, pages):
    url = page_of(factories.record(dataset))
    assert "Erase…" in pages(cast.admin).get(url).text
    assert "Erase…" not in pages(cast.researcher).get(url).text


def test_another_datasets_record_is_not_found(dataset, cast, pages, api):
    theirs = factories.record(cast.outsider.memberships.get().dataset)
    assert pages(cast.admin).get(page_of(theirs)).status_code == 404
    assert api(cast.admin).get(call_of(theirs)).status_code == 404


def test_verdicts_on_an_open_item_change_nothing_that_is_shown(dataset, cast, api):
    record = factories.reviewed(dataset, cast.annotator)
    plan = planning.plan_audit(dataset, {"interests": "all"}, seed=0, target=None)
    audit = lifecycle.create_audit("first", plan, by=None)
    client, urls = api(cast.admin), (call_of(record), "/api/v1/datasets/main/records")
    before = [client.get(url).json() for url in urls]
    for auditor in cast.auditors[:2]:
        verdicts.give_verdict(seats.next_seat(audit, auditor), auditor, "incorrect", "Not plants")
    assert [client.get(url).json() for url in urls] == before
