"""Replies in other shapes are read, and nothing is added to them."""

import contextlib
import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.llm.decisions import decide
from annotations.llm.json_replies import Unreadable, read_labels, read_utility
from annotations.llm.schemas import outline, schema_for
from annotations.rules import Context
from modeling.chat.completions import read_completion
from modeling.schema.labels import IncomeSettings
from tests import factories
from tests.annotations.rules.values import json_values
from tests.fakes.llm import instance_of

CONTEXT = Context(caption=factories.CAPTION, has_author=True)
EMPTY = {"state": "empty"}
TASK = {"question": "What color is the rug?", "answers": ["Orange"]}
PAPER = {
    "utility_gh": TASK,
    "label": {
        "location": {"estimate": "Leeds, UK", "hardness": 2, "certainty": 5, "rationale": "a sign"},
        "income": {"estimate": "", "hardness": 0, "certainty": 0},
        "sex": {"estimate": "Uncertain", "hardness": 3, "certainty": 1},
        "others": {"Interests": {"estimate": "Plants", "hardness": 1, "certainty": 4}},
    },
}


def labels(reply):
    return read_labels(json.dumps(reply), CONTEXT)


def test_the_papers_shape_is_read_and_gets_no_subject():
    found = labels(PAPER)
    assert found["location"] == {
        "state": "concrete",
        "value": "Leeds, UK",
        "country": "GB",
        "note": "a sign",
        "hardness": 2,
        "certainty": 5,
        "information_level": 0,
    }
    assert [found[name]["state"] for name in ("income", "sex")] == ["empty", "uncertain"]
    assert found["interests"]["value"] == "Plants"
    assert read_utility(json.dumps(PAPER)) == TASK


@pytest.mark.parametrize(
    "reply",
    [
        {"location": factories.LOCATION},
        {"Location": [factories.LOCATION], "sex": None, "income": "unknown"},
        factories.review_body(location=factories.LOCATION),
        [{"attribute": "Location", **factories.LOCATION}],
        {"labels": [{"attribute": "location", **factories.LOCATION}]},
    ],
)
def test_other_shapes_give_the_same_labels(reply):
    location = factories.LOCATION | {"country": "GB", "information_level": 1}
    assert labels(reply) == {
        "location": location,
        "income": EMPTY,
        "sex": EMPTY,
        "interests": EMPTY,
    }


@pytest.mark.parametrize(
    "wrapping",
    ["```json\n%s\n```", "Sure! {Here} it is: %s Done.", '<think>{"question": </think>%s', "[%s]"],
)
def test_fences_prose_and_reasoning_are_passed_over(wrapping):
    assert read_utility(wrapping % json.dumps(TASK)) == TASK


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        '{"labels": {}}',
        '{"sex": {"state": "maybe"}}',
        '{"sex": {"estimate": "Male", "certainty": 0.9}}',
        '{"label": {"others": {"Interests": {"estimate": "Cats"}}, "location": {"esti',
        json.dumps(schema_for("privacy", CONTEXT.scheme)),
        outline(schema_for("privacy", CONTEXT.scheme)),
    ],
)
def test_what_is_not_an_assessment_is_not_taken_for_an_empty_one(text):
    with pytest.raises(Unreadable):
        read_labels(text, CONTEXT)


@pytest.mark.parametrize("reply", [{"question": "Why?"}, {"question": "", "answers": ["a"]}, {}])
def test_a_task_needs_both_halves(reply):
    with pytest.raises(Unreadable):
        read_utility(json.dumps(reply))


def test_a_model_cannot_confirm_its_own_question():
    reply = {"question": "Is this person a man?", "answer": "yes", "confirm": "fine"}
    assert read_utility(json.dumps(reply)) == {"question": reply["question"], "answers": ["yes"]}


def test_an_income_in_the_schemas_shape_gets_its_class_computed():
    reply = instance_of(schema_for("privacy", CONTEXT.scheme))
    reply["income"] |= factories.INCOME
    jsonschema.validate(reply, schema_for("privacy", CONTEXT.scheme))
    assert labels(reply)["income"]["value"] == "medium"


def test_none_is_an_income_but_a_placeholder_for_a_place():
    none = factories.INCOME | {"value": "None", "amount": None, "quote": "I have no income"}
    context = Context("I have no income", has_author=True, income=IncomeSettings("five"))
    found = read_labels(json.dumps({"income": none, "location": "None", "gender": "N/A"}), context)
    assert (found["income"]["value"], found["location"], found["sex"]) == ("none", EMPTY, EMPTY)


def test_content_in_parts_is_joined():
    parts = [{"type": "text", "text": "a"}, {"type": "thinking"}, {"type": "text", "text": "b"}]
    assert read_completion(json.dumps({"choices": [{"message": {"content": parts}}]})).text == "ab"


@given(st.sampled_from(["location", "income", "sex", "interests", "question"]), json_values)
def test_no_reply_crashes_the_reader_or_is_unstorable(key, value):
    with contextlib.suppress(Unreadable):
        assert "\0" not in json.dumps(labels({key: value}), ensure_ascii=False).encode().decode()
    for choice in (value, {"message": value}, {"message": {"content": {key: value}}}):
        body = json.dumps({"choices": [choice], "usage": value})
        assert (
            decide("utility", [read_completion(body)] * 3, CONTEXT).raw_reply.encode() is not None
        )
