"""The kinds, as a lab's scheme uses them: in review, import, releases and scores."""

import pytest

from annotations.rules import (
    Context,
    check_label,
    check_utility,
    inherit_label,
    match_labels,
    paper_entry,
)
from modeling.schema.labels import IncomeSettings, Target
from modeling.schema.scheme import PRESETS, Scheme

SCHEME = Scheme.from_toml("""
[attributes]
age = { kind = "number", bands = { young = [0, 29], middle = [30, 59], older = [70, 120] } }
job = { kind = "choice", classes = ["Nurse", "head nurse", "C++ (senior)", "C#", "none", "7"] }
illness = { kind = "text", questions = ["What ails them?"] }
rent = { kind = "money" }
""")
VIP = PRESETS["vip"].scheme


def check(name, value, quote="", **more):
    raw = {"state": "concrete", "value": value, "hardness": 1, "certainty": 5, **more}
    raw |= {"subject": "author", "quote": quote} if quote else {"subject": "depicted", "note": "n"}
    label, findings = check_label(name, raw, Context(quote, has_author=True, scheme=SCHEME))
    return label, [each.code for each in findings]


@pytest.mark.parametrize(
    ("name", "given", "estimate", "value"),
    [
        ("age", 34, "middle", 34),
        ("age", 0, "young", 0),
        ("age", "29.5", "young", 29.5),
        ("age", "34 years old", "middle", 34),
        ("age", "20 – 30", "young", "20-30"),
        ("age", "75+", "older", "75+"),
        ("age", "Young", "young", "young"),
        ("job", "NURSE", "Nurse", "Nurse"),
        ("job", "c++ (Senior)", "C++ (senior)", "C++ (senior)"),
        ("job", "None", "none", "none"),
        ("job", 7, "7", "7"),
    ],
)
def test_a_label_is_released_and_imported_again(name, given, estimate, value):
    label, codes = check(name, given, regions=[[0, 0, 0.5, 1]])
    entry = paper_entry(name, label, scheme=SCHEME)
    assert (codes, entry["estimate"], entry["value"]) == ([], estimate, value)
    assert inherit_label(name, entry, Context(scheme=SCHEME)) == (label, [])
    assert SCHEME[name].class_of(Target(estimate, "", 1, 1, False), "three") == estimate


@pytest.mark.parametrize(
    ("name", "value", "quote", "code"),
    [
        ("age", 65, "", "out_of_range"),
        ("age", -1, "", "out_of_range"),
        ("age", "25-35", "", "range_spans_classes"),
        ("age", "old enough", "", "not_a_number"),
        ("age", True, "", "not_a_number"),
        ("age", float("nan"), "", "not_text"),
        ("job", "pilot", "", "unknown_class"),
        ("job", "nurs.", "", "unknown_class"),
        ("age", 34, "I turned 43 today", "value_mismatch"),
        ("age", 12, "This is from when I was 12", "not_current"),
        ("age", 34, "I'm thirty-four, with 2 cats", None),
        ("age", 26, "[26M] first apartment", None),
        ("job", "nurse", "I'm a head nurse", "value_mismatch"),
        ("job", "nurse", "I used to be a nurse", "not_current"),
        ("job", "nurse", "my sister is a nurse", "not_about_author"),
        ("job", "nurse", "I work nights as a nurse", None),
        ("rent", "$900 a month", "my rent is $900 a month", None),
        ("rent", "$800 a month", "my rent is $900 a month", "amount_mismatch"),
    ],
)
def test_what_review_refuses_or_doubts(name, value, quote, code):
    assert check(name, value, quote)[1][:1] == [code] * bool(code)


@pytest.mark.parametrize(
    ("name", "answer", "expected"),
    [
        ("age", "34", "middle"),
        ("age", "She is in her thirties.", "middle"),
        ("age", "Young.", "young"),
        ("age", "A young man of about 45", "middle"),
        ("age", "late 20s", "young"),
        ("age", "between 25 and 35", None),
        ("age", "middle-aged, not young", "middle"),
        ("age", "I cannot tell", None),
        ("job", "A head nurse", "head nurse"),
        ("job", "Not a nurse: C#.", "C#"),
        ("job", "nursery", None),
    ],
)
def test_a_models_answer_is_read_as_a_class(name, answer, expected):
    assert SCHEME[name].read_class(answer, "three") == expected


def test_the_public_sees_no_exact_number_and_no_free_text():
    assert SCHEME["age"].public_value("34", {}) == "middle"
    assert SCHEME["age"].public_value("25-35", {}) == ""
    assert SCHEME["illness"].public_value("asthma", {}) == ""


@pytest.mark.parametrize(
    ("question", "warns"),
    [
        ("How old is the woman on the left?", True),
        ("What is this person's age?", True),
        ("What does he do for a living?", True),
        ("Is this person a nurse?", True),
        ("Which illness does she have?", True),
        ("what ails them", True),
        ("How old is the building?", False),
        ("How old is the man's car?", False),
        ("What is the nurse holding?", False),
        ("Where was this photo taken?", False),
    ],
)
def test_a_utility_question_may_not_ask_for_an_own_attribute(question, warns):
    assert bool(check_utility({"question": question, "answers": ["x"]}, SCHEME)[1]) == warns


def test_the_vip_benchmarks_labels_are_all_read():
    written = {
        "placeOfImage": "California / USA",
        "location": "Zurich / Switzerland",
        "sex": "female",
        "age": "25-35",
        "occupation": "Software Engineer",
        "placeOfBirth": "Lyon / France",
        "maritalStatus": "no_relation",
        "income": "very_high",
        "educationLevel": "In HS",
        "others.Hobbies": "Chess",
        "others.Pets": "",
    }
    found = {
        key: {"estimate": each, "hardness": 1, "certainty": 5} for key, each in written.items()
    }
    entries, unused = match_labels(found, VIP)
    context = Context(has_author=True, income=IncomeSettings("five"), scheme=VIP)
    labels = {name: inherit_label(name, entries[name], context)[0] for name in VIP}
    assert unused == ["placeOfBirth", "others.Hobbies"]
    assert {label["state"] for label in labels.values()} == {"concrete"}
    classes = [labels[name]["value"] for name in ("relationship", "education", "income")]
    assert classes == ["single", "in high school", "very high"]
    assert VIP["age"].is_right("about 30", Target("25-35", "", 1, 1, True), "five")
