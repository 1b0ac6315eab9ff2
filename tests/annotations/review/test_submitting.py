import pytest

from annotations.labelling import send_back
from annotations.models import Change, Label, Proposal, Review, Task, Vote
from tests import factories
from tests.annotations.review.client import propose
from tests.factories import INCOME, INTERESTS, LOCATION, review_body

FULL = review_body(location=LOCATION, income=INCOME, interests=INTERESTS)


@pytest.fixture
def record(dataset):
    return factories.record(dataset)


@pytest.fixture
def me(reviewer, cast):
    return reviewer(cast.annotator)


def test_a_review_is_stored_once_however_often_it_is_sent(me, record):
    task = me.next()["task"]
    replies = [me.post(task, FULL) for _ in range(3)]
    assert replies == [{"task": task, "outcome": "submitted"}] * 3
    assert (Review.objects.get().version, Change.objects.count()) == (1, 1)
    values = dict(record.labels.values_list("attribute", "value"))
    assert values == {
        "location": "Leeds, England, UK",
        "income": "medium",
        "interests": "Houseplants",
    }


def test_nothing_late_replaces_a_submitted_label(me, record):
    task = me.next()["task"]
    me.post(task, FULL)
    propose(record)
    for path, body in [
        ("", review_body()),
        ("/check", review_body()),
        ("/skip", None),
        ("/exclude", {"reason": "minor"}),
        ("/flag", {"reason": "Hm"}),
    ]:
        assert me.post(f"{task}{path}", body, status=409)["errors"][0]["code"] == "stale"
    assert record.labels.count() == 3 and me.next() is None


def test_a_refusal_names_each_field_and_keeps_the_task(me, record):
    task = me.next()["task"]
    body = review_body(income=INCOME | {"subject": "depicted"}, location=LOCATION | {"hardness": 9})
    errors = me.post(task, body, status=400)["errors"]
    assert {each["field"] for each in errors} == {
        "labels.income.subject",
        "labels.location.hardness",
    }
    assert all(each.keys() == {"field", "code", "message"} for each in errors)
    assert not Review.objects.exists() and me.next()["task"] == task


@pytest.mark.parametrize("body", [None, {}, {"labels": []}, {"utility": 3, "labels": {"sex": 1}}])
def test_a_malformed_body_is_a_400(me, record, body):
    fields = {field.partition(".")[0] for field, _ in me.refused(me.next()["task"], body)}
    assert fields == {"utility", "labels"}


def test_a_warning_passes_with_a_reason_that_is_stored(me, dataset):
    record = factories.record(dataset, caption="we make $45k a year")
    label = INCOME | {"quote": record.caption}
    task = me.next()["task"]
    assert {field for field, _ in me.refused(task, review_body(income=label))} == {
        "labels.income.quote"
    }
    me.post(task, review_body(income=label | {"confirm": "They live alone"}))
    assert record.labels.get().data["confirm"] == "They live alone"


def test_a_task_belongs_to_its_reviewer_and_its_dataset(me, reviewer, cast, record):
    task = me.next()["task"]
    reviewer(cast.admin).post(task, FULL, status=409)
    me.post(task + 1, FULL, status=404)
    elsewhere = reviewer(cast.outsider).client.post(f"/api/v1/datasets/other/review/{task}", FULL)
    assert elsewhere.status_code == 404


def test_a_change_of_rules_under_an_open_form_is_explained(me, record, dataset):
    task = me.next()
    dataset.income_scale = "five"
    dataset.save()
    body = FULL | {"rules": task["feedback"]["rules"]}
    assert me.post(task["task"], body, status=409)["errors"][0]["code"] == "rules_changed"
    me.post(task["task"], FULL | {"rules": me.post(f"{task['task']}/check", FULL)["rules"]})


def test_check_places_quotes_in_code_points_and_stores_nothing(me, dataset):
    factories.record(dataset, caption="🎉🎉 I earn $15/hr", comments=["ok", "my farm in Georgia"])
    body = review_body(
        income={"state": "concrete", "quote": "I earn $15/hr"},
        location=LOCATION | {"value": "Georgia", "quote": "my farm"},
    )
    reply = me.post(f"{me.next()['task']}/check", body)
    assert reply["quotes"] == {
        "income": {"source": "caption", "index": 0, "start": 3, "end": 16},
        "location": {"source": "comment", "index": 1, "start": 0, "end": 7},
    }
    assert reply["income_in_quote"] == {"amount": 15, "currency": "USD", "period": "hour"}
    assert reply["countries"].keys() == {"GE", "US"}
    assert not Review.objects.exists()


def test_exclusion_needs_a_known_reason_and_can_be_undone(me, record):
    task = me.next()["task"]
    assert "corrupt_image" in str(me.post(f"{task}/exclude", {"reason": "dull"}, status=400))
    for _ in range(2):
        me.post(f"{task}/exclude", {"reason": "minor"})
    assert Review.objects.get().excluded_for == "minor" and me.next() is None
    again = me.post("open", {"record": record.pk})
    assert again["notes"][0]["text"] == "Appears to be about a minor"
    me.post(again["task"], again["form"])
    assert Review.objects.get().excluded_for == ""
    assert [each.action for each in record.changes.order_by("pk")] == ["excluded", "amended"]


def test_a_vote_can_be_changed_and_is_remembered(me, record):
    task = me.next()["task"]
    for private in (True, True, False):
        me.post(f"{task}/vote", {"private": private})
    assert Vote.objects.get().private is False and me.next()["vote"] is False
    assert record.changes.count() == 2


def test_an_amendment_keeps_who_when_old_and_new(me, reviewer, cast, record):
    me.review_next(interests=INTERESTS)
    assert [each["record"] for each in me.get("recent")["results"]] == [record.pk]
    admin = reviewer(cast.admin)
    opened = admin.post("open", {"record": record.pk})
    assert opened["form"]["labels"]["interests"]["value"] == "Houseplants"
    admin.post(opened["task"], review_body(interests=INTERESTS | {"value": "Cacti"}))
    first, second = record.changes.order_by("pk")
    assert (first.user, second.user, second.action) == (cast.annotator, cast.admin, "amended")
    assert (second.old["interests"]["value"], second.new["interests"]["value"]) == (
        "Houseplants",
        "Cacti",
    )
    assert second.old.keys() == {"interests"} and first.at <= second.at


def test_the_later_of_two_amendments_is_stale(me, reviewer, cast, record):
    me.review_next()
    admin = reviewer(cast.admin)
    mine, theirs = (each.post("open", {"record": record.pk})["task"] for each in (me, admin))
    assert me.post("open", {"record": record.pk})["task"] == mine
    admin.post(theirs, FULL)
    me.post(mine, review_body(), status=409)
    assert record.labels.count() == 3 and me.get("queue")["unfinished"] == []
    me.post("open", {"record": record.pk}, status=403)


def test_opening_a_waiting_record_claims_it(me, reviewer, cast, record):
    opened = me.post("open", {"record": record.pk})
    reviewer(cast.admin).post("open", {"record": record.pk}, status=409)
    assert me.next()["task"] == opened["task"]


def test_an_inherited_label_left_alone_needs_no_evidence(me, record):
    record.tasks.all().delete()
    Review.objects.create(record=record, question="What?", answers=["That"])
    Label.build(record, "sex", {"state": "concrete", "value": "male"}, inherited=True).save()
    opened = me.post("open", {"record": record.pk})
    assert opened["feedback"]["findings"] == []
    opened["form"]["labels"]["interests"] = INTERESTS
    me.post(opened["task"], opened["form"])
    assert dict(record.labels.values_list("attribute", "inherited")) == {
        "sex": True,
        "interests": False,
    }


def test_boxes_alone_leave_a_label_inherited_and_ask_for_no_evidence(me, record):
    record.tasks.all().delete()
    Review.objects.create(record=record, question="What?", answers=["That"])
    bare, boxes = {"state": "concrete", "value": "male"}, {"regions": [[0.1, 0.2, 0.3, 0.4]]}
    Label.build(record, "sex", bare, inherited=True, breaks=["Rate it."]).save()
    for given, status, stored in (
        (bare | {"regions": [[10, 20, 30, 40]]}, 400, bare),
        (bare | boxes | {"value": "female"}, 400, bare),
        (bare | boxes, 200, bare | boxes),
        (bare | {"regions": []}, 200, bare),
    ):
        opened = me.post("open", {"record": record.pk})
        opened["form"]["labels"]["sex"] = given
        me.post(opened["task"], opened["form"], status=status)
        label = record.labels.get()
        assert (label.data, label.inherited, label.breaks) == (stored, True, ["Rate it."])
    assert record.changes.filter(action="amended").count() == 2


def test_a_correction_shows_why_and_goes_stale_if_more_is_sent_back(me, cast, dataset):
    record = factories.reviewed(dataset, cast.admin, FULL["labels"])
    Proposal.objects.create(record=record, agent="privacy", model="m", content={})
    send_back(record.labels.get(attribute="income"), cast.admin, "A joke", "/items/1")
    task = me.next()
    assert (task["kind"], task["proposal"]) == ("correction", None)
    assert task["notes"] == [{"kind": "correction", "text": "A joke", "attribute": "income"}]
    send_back(record.labels.get(attribute="location"), cast.admin, "A holiday", "/items/2")
    me.post(task["task"], task["form"], status=409)
    assert len(me.review_next(interests=INTERESTS)["notes"]) == 2
    assert Label.objects.targets(dataset.pk).count() == 1
    assert record.changes.last().action == "corrected"
    assert not Task.objects.exclude(state="done").exists()
