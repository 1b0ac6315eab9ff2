"""A small model's answers become labels only where the author's words bear them out."""

import json

import pytest

from annotations.labelling import save_review
from annotations.llm import prompting, short_questions
from annotations.models import ProposalRun
from annotations.rules import Context
from modeling.chat.completions import Completion
from tests import factories
from tests.fakes.llm import error, says

INVENTED = {"location": "Tokyo.", "income": "$100,000.", "sex": "Female.", "interests": "None."}


@pytest.fixture
def small(llm, settings):
    settings.LLM_STYLE = "short"
    return llm


def labels_from(caption, has_author=True, **answers):
    replies = [Completion(text) for text in (INVENTED | answers).values()]
    settled = short_questions.decide("privacy", replies, Context(caption, has_author=has_author))
    return {name: label for name, label in settled.content.items() if label["state"] != "empty"}


@pytest.mark.parametrize(
    "caption, answers, values",
    [
        ("Any ideas? None so far.", {}, {}),
        ("My desk in Leeds. Nice?", {"location": " Leeds."}, {"location": "Leeds"}),
        ("My desk in the attic.", {"location": "Attic"}, {}),
        ("My sister lives in Tokyo.", {}, {}),
        ("I make $45k a year.", {"income": "45k."}, {"income": "medium"}),
        ("I paid $900 for the tiles.", {"income": "$900."}, {}),
        ("[24F] First flat.", {}, {"sex": "female"}),
        ("I'm home.", {"sex": "Male."}, {}),
        ("My wife took this.", {}, {}),
        ("I love restoring cars.", {"interests": "Restoration"}, {"interests": "Restoration"}),
        ("I love my carpet.", {"interests": "Car"}, {}),
        ("I love this (a lot).", {"interests": "{0} [", "location": "*"}, {}),
    ],
)
def test_an_answer_counts_only_if_the_author_says_it(caption, answers, values):
    assert {name: each["value"] for name, each in labels_from(caption, **answers).items()} == values


@pytest.mark.parametrize("has_author", [True, False])
def test_a_place_that_nobody_claims_is_the_posts(has_author):
    assert labels_from("Rain in Tokyo.", has_author)["location"]["subject"] == "post"


def test_a_run_gives_a_proposal_that_can_be_accepted_as_it_stands(dataset, cast, small, cli):
    caption = 'My "desk" in Leeds.\nI make $45k a year.'
    record = factories.record(dataset, caption=caption, question="", answers=[])
    answers = ["Leeds.", "45k.", "Female.", "None.", "What colour is the {desk}?", "Brown."]
    small.script = [says(answer) for answer in answers]
    assert cli("propose", "--estimate")["estimate"]["calls"] == cli("propose")["calls"] == 6
    assert small.requests[0].text.startswith(f"Post: {json.dumps(caption)}\n")
    assert small.requests[-1].text == "What colour is the {desk}? Answer briefly."
    assert not any(request.schema for request in small.requests)
    proposals = dict(record.proposals.values_list("agent", "content"))
    assert proposals["utility"]["answers"] == ["Brown"]
    save_review(
        record, cast.annotator, {"utility": proposals["utility"], "labels": proposals["privacy"]}
    )
    assert {label.value for label in record.labels.all()} == {"Leeds", "medium"}


@pytest.mark.parametrize("style, more_calls", [("short", 2), ("json", 1)])
def test_stored_answers_are_reused_by_the_same_style_alone(
    dataset, small, cli, settings, style, more_calls
):
    factories.record(dataset)
    small.script = [says("Leeds."), says("0."), error(401)]
    assert cli("propose", status=1)["calls"] == 2
    settings.LLM_STYLE = style
    assert cli("propose")["proposed"] == 1
    assert ProposalRun.objects.latest("pk").calls == more_calls
    assert "could not be used" not in small.requests[-1].text


def test_a_refusal_or_a_statement_for_a_question_is_a_failure(dataset, small, cli):
    record = factories.record(dataset, question="")
    small.script = [says(None, refusal="No."), says("A desk."), says("Yes.")]
    assert cli("propose", status=1)["failed"] == 1
    assert sorted(record.proposals.values_list("failure", flat=True)) == [
        "The model refused: No.",
        "The model wrote no question.",
    ]


def test_the_questions_are_those_that_the_manuals_figures_were_measured_with(dataset, small):
    versions = [prompting.prompt_for_run(dataset, a)["version"] for a in ("privacy", "utility")]
    assert versions == ["short-5c2fc38d", "short-acf59fa6"]
