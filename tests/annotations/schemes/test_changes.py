"""What a change of scheme does to the work that is already done."""

import pytest

from annotations.labelling import exclude, save_review, send_back
from annotations.models import Change, Claim, Label, Proposal, Review, SchemeVersion, Task
from annotations.review import outcomes
from annotations.schemes import changing, versions
from annotations.schemes.imports import require_same_scheme
from audits.lifecycle import create_audit
from audits.planning import plan_audit
from audits.seats import next_seat
from audits.verdicts import give_verdict
from curation.hooks import NewRecord
from curation.models import Dataset
from exports.releases.options import Options
from exports.releases.services import export_now
from modeling.schema.scheme import PRESETS, Scheme
from pairveil.core.errors import Conflict, UserError
from tests import factories
from tests.annotations.review.client import ReviewClient
from tests.annotations.schemes.editing import EMPTY, PET, SHOWN, body, change, edited, reviewed


def targets(dataset):
    return sorted(Label.objects.targets(dataset.pk).values_list("attribute", "value"))


def waiting():
    tasks = Task.objects.exclude(state="done").order_by("record")
    return list(tasks.values_list("record", "kind", "record__review__unassessed"))


def test_an_added_attribute_returns_a_record_for_itself_alone(own, cast, api):
    record = reviewed(own, cast.annotator, age=34)
    # As an import leaves it: with no evidence, and no question.
    bare = {"state": "concrete", "value": "nurse"}
    Label.build(record, "occupation", bare, inherited=True).save()
    Review.objects.update(question="", answers=[])
    type(record).objects.update(question="", answers=[])
    exclude(reviewed(own, cast.annotator), cast.admin, "corrupt_image")

    assert change(own, pet=PET)["records_to_review"] == 1
    assert waiting() == [(record.pk, "addition", ["pet"])]
    assert targets(own) == [("age", "34"), ("occupation", "nurse")]

    other = ReviewClient(api(cast.auditors[0]))
    task = other.next()
    assert task["feedback"]["findings"] == []
    other.post(task["task"], task["form"])
    review, entry = Review.objects.get(record=record), record.changes.last()
    assert (review.unassessed, review.scheme_version, waiting()) == ([], 2, [])
    assert (entry.action, entry.scheme_version, entry.new) == ("assessed", 2, {"pet": EMPTY})
    writers = dict(record.labels.values_list("attribute", "written_by"))
    assert writers == {"age": cast.annotator.pk, "occupation": None}


def test_a_question_that_asks_for_the_new_attribute_is_no_longer_settled(dataset, cast, api):
    change(dataset, location=None)
    asking = body(dataset) | {"utility": {"question": "Where does he live?", "answers": ["Leeds"]}}
    save_review(factories.record(dataset), cast.annotator, asking)
    change(dataset, location={"preset": "location"})
    findings = ReviewClient(api(cast.annotator)).next()["feedback"]["findings"]
    assert [each["code"] for each in findings] == ["private_question"]


def test_a_removed_attribute_returns_with_its_labels_and_its_empties(own, cast):
    labelled, empty = reviewed(own, cast.annotator, age=34), reviewed(own, cast.annotator)
    age = own.scheme.as_dict()["attributes"]["age"]
    assert change(own, age=None)["labels"]["retired"] == {"age": 1}
    assert targets(own) == []
    for record in (labelled, empty):
        save_review(record, cast.admin, body(own, occupation="nurse"))
    meanwhile = reviewed(own, cast.annotator)

    assert change(own, age=age)["labels"]["restored"] == {"age": 1}
    assert labelled.labels.get(attribute="age", retired=False).written_by == cast.annotator
    assert waiting() == [(meanwhile.pk, "addition", ["age"])]
    change(own, age=None)
    assert waiting() == []


@pytest.mark.parametrize(
    "edit",
    [
        {"occupation": {"classes": ["teacher", "driver"]}},
        {"occupation": {"subjects": ["author"]}},
        {"occupation": {"kind": "number", "classes": None, "bands": {"all": [0, 9]}}},
        {"age": {"bands": {"child": [0, 17]}}},
        {"age": {"kind": "place", "bands": None}},
    ],
)
def test_a_label_that_no_longer_fits_waits_until_the_change_is_undone(own, cast, edit):
    record = reviewed(own, cast.annotator, age=34, occupation="nurse")
    first, stored, [name] = own.scheme, list(Label.objects.values().order_by("pk")), edit
    assert change(own, **edit)["labels"]["sent_back"] == {name: 1}
    assert waiting() == [(record.pk, "addition", [name])]
    assert name not in dict(targets(own)) and len(targets(own)) == 1

    changing.set_scheme(own, first)
    assert list(Label.objects.values().order_by("pk")) == stored
    assert waiting() == []


def test_a_reviewer_replaces_a_label_that_no_longer_fits(own, cast, api):
    record = reviewed(own, cast.annotator, occupation="nurse")
    change(own, occupation={"classes": ["teacher", "carer"]})
    client = ReviewClient(api(cast.annotator))
    task = client.next()
    assert client.refused(task["task"], task["form"])[0][0] == "labels.occupation.value"
    client.post(task["task"], body(own, occupation="carer"))
    assert targets(own) == [("occupation", "carer")]
    assert record.changes.last().old["occupation"]["value"] == "nurse"


def test_another_kind_keeps_a_label_only_if_it_loses_nothing(own, cast):
    labels = body(own, occupation="nurse")
    labels["labels"]["location"] = factories.LOCATION
    save_review(factories.record(own), cast.annotator, labels)
    text = {"kind": "text", "preset": None, "classes": None}
    assert change(own, location=text, occupation=text)["labels"]["sent_back"] == {"location": 1}
    assert targets(own) == [("occupation", "nurse")]


def test_new_bands_are_noted_in_the_history_of_those_that_move(own, cast):
    moved, _ = (reviewed(own, cast.annotator, age=age) for age in (34, 20))
    touches = change(own, age={"bands": {"young": [0, 39], "older": [40, 120]}})
    assert touches["labels"]["changed"] == {"age": 1}
    entry = Change.objects.get(action="carried")
    assert (entry.record, entry.user, entry.link) == (moved, None, "/d/main/scheme/2/")
    assert entry.reason == "The age label counts as young, and no longer as middle."


def test_a_merge_reaches_labels_proposals_and_checks(own, cast):
    nurse, _ = (reviewed(own, cast.annotator, occupation=each) for each in ("nurse", "driver"))
    wrong = body(own, occupation="teacher")
    Proposal.objects.create(record=nurse, agent="privacy", model="m", content=wrong["labels"])
    planted = {"attribute": "occupation", "truth": SHOWN | {"value": "nurse"}, "proposal": wrong}
    check = Claim.objects.create(
        dataset=own, record=nurse, user=cast.admin, kind="check", planted=planted
    )
    Claim.objects.update(verdicts={"occupation": "edited"})
    audit = own.audits.create(name="first", seed=0, population={}, rules_version=1)
    for attribute in ("occupation", "age"):
        audit.items.create(record=nurse, attribute=attribute)

    renames = {"occupation": "job", "occupation.nurse": "public", "job.teacher": "public"}
    touches = change(own, renames, occupation=None, job=PET | {"classes": ["public", "driver"]})
    assert touches == {
        "labels": {"changed": {"occupation": 2}, "retired": {}, "sent_back": {}, "restored": {}},
        "records_to_review": 0,
        "proposals": 1,
        "open_audits": {"first": 1},
        "planted_checks": 1,
    }
    assert targets(own) == [("job", "driver"), ("job", "public")]
    assert Proposal.objects.get().content["job"]["value"] == "public"
    check.refresh_from_db()
    assert (check.planted["attribute"], check.planted["void"]) == ("job", True)
    assert check.verdicts == {"job": "edited"}
    assert "In job: merged “nurse” into “public”." in versions.stored(own).last().changes
    assert versions.carrier(own, 1)("occupation", {"value": "nurse"}) == (
        "job",
        {"value": "public"},
    )


def test_a_rejected_answer_is_still_rejected_under_its_new_name(own, cast):
    record = reviewed(own, cast.annotator, occupation="nurse")
    send_back(record.labels.get(), cast.admin, "Wrong.", "")
    save_review(record, cast.annotator, body(own))
    change(own, {"occupation.nurse": "carer"}, occupation={"classes": ["carer"]})
    save_review(record, cast.annotator, body(own, occupation="carer"))
    assert record.labels.get().awaits_correction


def test_what_was_made_earlier_opens_after_every_attribute_has_changed(own, cast, pages, api):
    record = reviewed(own, cast.annotator, age=34, occupation="nurse")
    labels = body(own, age=70, occupation="driver")["labels"]
    Proposal.objects.create(record=record, agent="privacy", model="m", content=labels)
    export_now(own, "old", Options(), cast.admin)
    audit = create_audit("old", plan_audit(own, {"age": 1, "occupation": 1}, seed=0))
    renames = {"occupation": "job", "job.nurse": "cat"}
    change(own, renames, location=None, age=None, occupation=None, job=PET)
    for auditor in cast.auditors * 2:
        give_verdict(next_seat(audit, auditor), auditor, "incorrect", "Look again.")
    assert dict(record.labels.values_list("attribute", "awaits_correction"))["job"]

    change(own, {"job": "pet"}, job=None, pet=PET)
    [note] = ReviewClient(api(cast.annotator)).next()["notes"]
    assert note["attribute"] == "pet" and "Look again." in note["text"]
    export_now(own, "new", Options(), cast.admin)
    client = pages(cast.admin)
    paths = [f"records/{record.pk}/", "audits/old/", "releases/old/", "statistics/", "quality/"]
    paths = [f"/d/main/{each}" for each in paths] + [
        each.get_absolute_url() for each in audit.items.all()
    ]
    assert {path: client.get(path).status_code for path in paths} == dict.fromkeys(paths, 200)
    assert "The age label is retired." in client.get(paths[0]).text


def test_a_preset_keeps_the_scale_on_which_retired_incomes_are_stored(dataset, cast):
    factories.reviewed(dataset, cast.annotator, {"income": factories.INCOME})
    change(dataset, income=None)
    result = changing.set_scheme(dataset, PRESETS["vip"].scheme, income_scale="five")
    assert "scale stays" in result["changes"][-1] and dataset.income_scale == "three"
    assert targets(dataset) == [("income", "medium")]


def test_a_rename_cannot_cover_retired_labels(own, cast):
    reviewed(own, cast.annotator, age=34, occupation="nurse")
    change(own, age=None)
    with pytest.raises(UserError, match="has retired labels"):
        change(own, {"occupation": "age"}, occupation=None, age=PET)


def test_a_change_that_breaks_off_leaves_nothing(own, cast, monkeypatch):
    reviewed(own, cast.annotator, age=34)
    monkeypatch.setattr(changing, "mend_queue", lambda dataset: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        change(own, age=None, pet=PET)
    assert (targets(own), Review.objects.get().unassessed) == ([("age", "34")], [])
    assert Dataset.objects.get(pk=own.pk).scheme_version == 1 and not SchemeVersion.objects.exists()


def test_a_review_in_flight_meets_the_new_scheme(own, cast, api):
    factories.record(own)
    task = ReviewClient(api(cast.annotator)).next()
    form = body(own) | {"rules": task["feedback"]["rules"]}
    stale = Dataset.objects.get(pk=own.pk)
    change(own, pet=PET)
    with pytest.raises(Conflict):
        outcomes.submit(stale, cast.annotator, task["task"], form)
    outcomes.submit(own, cast.annotator, task["task"], body(own, pet="cat"))
    assert targets(own) == [("pet", "cat")]


def test_an_amendment_that_was_open_settles_the_new_task(own, cast, api):
    record, client = reviewed(own, cast.annotator), ReviewClient(api(cast.annotator))
    task = client.post("open", {"record": record.pk})
    change(own, pet=PET)
    client.post(task["task"], body(own, pet="dog"))
    assert waiting() == []


def test_an_import_in_flight_stops_only_if_labels_would_be_read_otherwise(own):
    stale, rows = Dataset.objects.get(pk=own.pk), [NewRecord(None, True, {"age": EMPTY})]
    changing.set_scheme(own, Scheme(edited(own, age={"guidance": "In years."})))
    require_same_scheme(stale, rows)
    assert stale.scheme_version == 2
    change(own, pet=PET)
    with pytest.raises(Conflict, match="Run it again"):
        require_same_scheme(stale, rows)
