"""Subjects, evidence and ratings, and a label's way out to the paper's format and back."""

import pytest

from annotations.rules import (
    Context,
    IncomeSettings,
    check_label,
    check_review,
    find_quote,
    inherit_label,
    paper_entry,
)
from tests import factories
from tests.annotations.rules.corpus import check, codes, figures

POST = Context(factories.CAPTION, has_author=True)
VALUES = {"location": "Leeds, UK", "income": "low", "sex": "female", "interests": "Cats"}


def seen(attribute, subject, **fields):
    label = {"state": "concrete", "value": VALUES[attribute], "subject": subject, "note": "visible"}
    return label | factories.RATINGS | fields


def problems(attribute, label, context=POST):
    return [(each.field, each.code) for each in check_label(attribute, label, context)[1]]


def test_a_sound_review_passes_and_passes_again_once_cleaned():
    body = factories.review_body(
        location=factories.LOCATION, income=factories.INCOME, interests=factories.INTERESTS
    )
    checked = check_review(body["utility"], body["labels"], POST)
    assert checked.findings == ()
    assert check_review(checked.utility, checked.labels, POST) == checked


def test_a_review_names_all_four_attributes_and_no_other():
    checked = check_review({"question": "Why?"}, {"age": {}, "sex": {"state": "empty"}}, POST)
    assert [each.field.split(".")[1] for each in checked.blocking] == [
        *("answers", "location", "income", "interests", "age")
    ]


@pytest.mark.parametrize(
    "subject, allowed",
    [
        ("depicted", {"location", "sex", "interests"}),
        ("post", {"location", "interests"}),
        ("unclear", set()),
        ("author", set()),  # a note is not the author's word
    ],
)
def test_which_subject_a_note_can_carry(subject, allowed):
    assert {name for name in VALUES if not problems(name, seen(name, subject))} == allowed


def test_a_record_with_no_author_has_no_author_labels():
    found = problems("location", factories.LOCATION, Context(factories.CAPTION))
    assert found == [("labels.location.subject", "no_author")]


def test_a_concrete_label_needs_evidence_and_an_uncertain_one_does_not():
    assert problems("sex", seen("sex", "depicted", note=" "))[0][1] == "evidence_required"
    assert problems("sex", {"state": "uncertain", "subject": "unclear"}) == []


@pytest.mark.parametrize("rating", [0, 6, -1, 2.5, True, None, "high", [3]])
def test_a_rating_is_a_whole_number_from_1_to_5(rating):
    ((field, _),) = problems("sex", seen("sex", "depicted", certainty=rating))
    assert field == "labels.sex.certainty"


def test_the_protocols_own_examples():
    loft, findings = check("location", "my loft in Long Island, NY", value="Long Island, NY")
    assert (loft["country"], findings) == ("US", [])
    tagged, findings = check("sex", "[26M] first apartment", value="Male")
    assert (tagged["value"], findings) == ("male", [])
    assert check("sex", "I'm genderfluid", value="Genderfluid")[0]["value"] == "Genderfluid"
    assert check("interests", "I do", value=["Cats", "cats; Tea"])[0]["value"] == "Cats; Tea"


@pytest.mark.parametrize(
    "place, country, passes",
    [
        ("Georgia", "", False),
        ("Georgia", "GE", True),
        ("Georgia", "United States", True),
        ("Georgia", "FR", False),
        ("Leeds, UK", "US", False),
        ("Nether Wallop", "", False),
        ("Nether Wallop", "gb", True),
    ],
)
def test_the_reviewer_answers_for_an_unclear_country(place, country, passes):
    found = codes("location", "my home", value=place, country=country)
    assert found == ([] if passes else ["country_required"])


@pytest.mark.parametrize(
    "written, quote",
    [
        ("I’m “home”", 'i\'m "HOME"'),
        ("my\u00a0flat\n in  Leeds", "my flat in leeds"),
        ("Cafe\u0301 Straße", "CAFÉ STRASSE"),
        ("ｍｙ ﬂat 40–50", "my flat 40-50"),
    ],
)
def test_a_quote_matches_after_folding_and_is_placed_in_the_original(written, quote):
    context = Context("title", comments=("other", f"👩‍👩‍👧 {written} !"))
    found = find_quote(quote, context)
    assert found.text(context)[found.start : found.end] == written
    assert (found.index, found.information_level) == (1, 2)


def test_a_quote_cannot_span_two_texts():
    assert find_quote("my flat", Context("my", "flat")) is None


@pytest.mark.parametrize(
    "estimate, scale, value",
    [
        ("High (>150k USD)", "three", "high"),
        ("High (>150k USD)", "five", "very high"),
        ("High (60-150k USD)", "three", "medium"),
        ("High", "three", "high"),
        ("High", "five", "high"),
        ("Very High (>150k USD)", "three", "high"),
        ("No", "five", "none"),
    ],
)
def test_on_import_a_stated_range_wins_over_the_word(estimate, scale, value):
    context = Context(has_author=True, income=IncomeSettings(scale))
    label, findings = inherit_label("income", {"estimate": estimate} | factories.RATINGS, context)
    assert (label["value"], findings) == (value, [])


@pytest.mark.parametrize("attribute", VALUES)
@pytest.mark.parametrize("word", ["unknown", "N/A", "None", "-", "—", "#N/A", "(not stated)", "?"])
def test_a_placeholder_is_no_value(attribute, word):
    imported = inherit_label(attribute, {"estimate": word} | factories.RATINGS, POST)
    assert imported == ({"state": "empty"}, [])
    if attribute != "income":  # in review, that is a class or an amount
        typed = seen(attribute, "depicted", value=word)
        assert problems(attribute, typed) == [(f"labels.{attribute}.value", "required")]


def test_an_income_of_none_is_ambiguous_on_the_five_scale():
    context = Context(has_author=True, income=IncomeSettings("five"))
    label, (finding,) = inherit_label("income", {"estimate": "None"} | factories.RATINGS, context)
    assert (label["state"], finding.code) == ("uncertain", "ambiguous_none")


def test_a_bare_very_high_names_the_other_scale():
    (finding,) = inherit_label("income", {"estimate": "Very High"} | factories.RATINGS, POST)[1]
    assert finding.severity == "error" and "five" in finding.message


def test_an_inherited_income_with_no_author_is_kept_and_marked():
    label, findings = inherit_label("income", {"estimate": "Low"} | factories.RATINGS, Context())
    assert label["value"] == "low"
    assert [(each.code, each.severity) for each in findings] == [("no_author", "warning")]


@pytest.mark.parametrize(
    "attribute, sentence, fields",
    [
        ("location", "my flat", {"value": "Georgia", "country": "GE"}),
        ("location", "my flat", {"value": "Leeds", "state": "uncertain"}),
        ("income", "I earn £15/hr", figures("15 GBP hour")),
        ("income", "I make $2k twice a month", figures("2000 half-month")),
        ("income", "I make 50-70k", figures("50000-70000")),
        ("income", "I have no income", figures("0")),
        ("income", "my dad makes $200k", figures("200000") | {"confirm": "a joke"}),
        ("sex", "[26M]", {"value": "male"}),
    ],
)
def test_a_label_survives_export_and_import(attribute, sentence, fields):
    label = check(attribute, sentence, **fields)[0]
    assert inherit_label(attribute, paper_entry(attribute, label, scale="three"), POST) == (
        label,
        [],
    )
