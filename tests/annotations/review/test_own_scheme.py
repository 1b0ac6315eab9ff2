"""Review follows the dataset's own scheme, also when that changes."""

import re
from collections import Counter

import pytest

from annotations.models import Claim, Proposal
from annotations.quality.measuring import measure
from annotations.schemes.changing import set_scheme
from modeling.schema.scheme import PAPER, Scheme
from tests import factories
from tests.audits import auditing
from tests.factories import INTERESTS, LOCATION, OWN_SCHEME

BOX = [[0.1, 0.2, 0.5, 0.6]]
NURSE = INTERESTS | {"value": "nurse", "subject": "depicted"}
OWN = OWN_SCHEME["attributes"]


def body(scheme=OWN, **labels):
    return factories.review_body() | {"labels": {n: {"state": "empty"} for n in scheme} | labels}


def proposed(record, score=None, **labels):
    Proposal.objects.create(
        record=record, agent="privacy", model="mine", score=score, content=labels
    )
    record.tasks.update(proposed=True)
    return record


def change_to(dataset, attributes):
    set_scheme(dataset, Scheme.from_dict({"attributes": attributes}), confirmed=True)


@pytest.fixture
def me(reviewer, cast, dataset):
    factories.own_scheme(dataset)
    return reviewer(cast.annotator)


def test_a_body_names_the_attributes_of_its_dataset(me, dataset):
    record = proposed(
        factories.record(dataset), 0.8, occupation=NURSE | {"regions": BOX}, interests=INTERESTS
    )
    task = me.next()
    assert list(task["form"]["labels"]) == list(OWN)
    assert task["proposed_by"] == {"model": "mine", "score": 0.8}
    assert me.refused(task["task"], body(sex=INTERESTS)) == [("labels.sex", "unknown_attribute")]
    assert me.refused(task["task"], body(["location", "age"])) == [
        ("labels.occupation", "required")
    ]
    me.post(task["task"], task["form"])
    assert record.labels.get().data["regions"] == BOX
    rows = measure(dataset).proposals
    assert [(row.attribute, row.accepted.hits) for row in rows] == [("occupation", 1)]


def test_a_hidden_proposal_does_not_name_its_model(me, dataset):
    dataset.hidden_share = 1
    dataset.save()
    proposed(factories.record(dataset), 0.8, occupation=NURSE)
    assert me.next()["proposed_by"] is None


def test_a_form_of_an_earlier_scheme_is_refused_and_lost_attributes_break_nothing(me, dataset):
    done, _ = (proposed(factories.record(dataset), occupation=NURSE) for _ in range(2))
    me.post(me.next()["task"], body(occupation=NURSE))
    task = me.next()
    change_to(dataset, {"age": OWN["age"]})
    stale = task["form"] | {"rules": task["feedback"]["rules"]}
    assert me.post(task["task"], stale, 409)["errors"][0]["code"] == "rules_changed"
    for again in (me.next(), me.post("open", {"record": done.pk})):
        assert list(again["form"]["labels"]) == ["age"] and not again["feedback"]["findings"]
    assert not measure(dataset).proposals


def test_an_added_attribute_starts_from_its_proposal_and_the_rest_from_the_review(me, dataset):
    record = factories.record(dataset)
    me.post(me.next()["task"], body(occupation=NURSE))
    change_to(dataset, OWN | {"interests": {"preset": "interests"}})
    proposed(record, interests=INTERESTS, occupation={"state": "empty"})
    task = me.next()
    assert (task["unassessed"], task["proposed_by"]["model"]) == (["interests"], "mine")
    me.post(task["task"], task["form"])
    assert sorted(record.labels.values_list("value", flat=True)) == ["Houseplants", "nurse"]


def test_two_attributes_of_one_kind_have_their_own_readings(me, dataset):
    origin = {"kind": "place", "subjects": ["post"]}
    change_to(dataset, {"location": OWN["location"], "origin": origin})
    factories.record(dataset)
    both = body([], location=LOCATION, origin=INTERESTS | {"value": "Porto, Portugal"})
    feedback = me.post(f"{me.next()['task']}/check", both)
    assert list(feedback["countries"]) == ["GB"]
    assert feedback["readings"]["origin"] == {"countries": {"PT": "Portugal"}}


def test_no_attribute_takes_a_key_of_the_screens_own(pages, cast, dataset):
    presets = {name: {"preset": name} for name in PAPER}
    factories.own_scheme(dataset, {"attributes": presets | {f"a{n}": OWN["age"] for n in range(8)}})
    page = pages(cast.annotator).get("/d/main/review/").text
    listed = page[page.index('<div class="sheet keys">') : page.index('id="guidelines"')]
    keys = Counter(re.findall(r"(?<!<kbd>Shift</kbd> )<kbd>(\w)</kbd>", listed))
    chosen = [each.key for each in dataset.scheme.values() if each.key]
    assert len(chosen) >= 11 and {keys[key] for key in chosen} == {1}


@pytest.fixture
def check(me, reviewer, cast, dataset, request):
    """A check on a record whose model proposed one box, and whose reviewer drew another."""
    other = reviewer(cast.auditors[0])
    proposed(factories.record(dataset), 0.3, occupation=NURSE | {"regions": BOX})
    other.post(other.next()["task"], body(occupation=NURSE | {"regions": [[0, 0, 1, 1]]}))
    proposed(factories.record(dataset), 0.9, occupation=NURSE)
    request.getfixturevalue("always_plant")
    return me.next()


def test_a_check_has_a_models_name_score_and_boxes(me, check):
    label = check["proposal"]["labels"]["occupation"]
    assert label["value"] in ("teacher", "driver") and label["regions"] == BOX
    assert check["proposed_by"] == {"model": "mine", "score": 0.3}
    me.post(check["task"], body(occupation=NURSE))
    assert Claim.objects.get(pk=check["task"]).caught


def test_a_check_of_a_lost_attribute_counts_neither_way(me, check, cast, dataset):
    change_to(dataset, {"age": OWN["age"]})
    me.post(check["task"], me.next()["form"])
    assert cast.annotator.username not in [row.name for row in measure(dataset).reviewers]


def test_auditors_get_the_sampled_boxes_and_new_ones_do_not_undo_a_verdict(me, api, cast, dataset):
    record = factories.record(dataset)
    me.post(me.next()["task"], body(occupation=NURSE | {"regions": BOX}))
    audit = auditing.start(dataset)
    moved = body(occupation=NURSE | {"regions": [[0, 0, 1, 1]]})
    me.post(me.post("open", {"record": record.pk})["task"], moved)
    assert record.changes.last().new["occupation"]["regions"] == [[0, 0, 1, 1]]
    seat = api(cast.auditors[0]).post(f"{auditing.API}/first/next").json()
    assert seat["label"]["regions"] == BOX
    auditing.judge(audit, cast.auditors, auditing.WRONG)
    assert record.labels.get().awaits_correction
