"""A sum of money with bands of its own."""

import pytest

from annotations.models import Label
from annotations.rules import Context, check_label, inherit_label, paper_entry
from modeling.schema.scheme import Scheme
from tests import factories
from tests.annotations.schemes.editing import SHOWN, change, reviewed

RENT = {
    "kind": "money",
    "subjects": ["depicted"],
    "bands": {"none": [0, 0], "cheap": [1, 11_999], "dear": [12_000, 90_000]},
}
SCHEME = Scheme({"attributes": {"rent": RENT}})
MONTHLY = {"currency": "USD", "period": "month"}


@pytest.mark.parametrize(
    ("given", "outcome"),
    [
        ({"amount": 900, **MONTHLY}, "cheap"),
        ({"amount": 2000, "amount_max": 3000, **MONTHLY}, "dear"),
        ({"value": "$1,000 a month"}, "dear"),
        ({"value": "None"}, "none"),
        ({"value": "medium"}, "unknown_class"),
        ({"value": "dear", "amount": 900, **MONTHLY}, "class_contradicts_amount"),
        ({"amount": 900, "amount_max": 1100, **MONTHLY}, "range_spans_classes"),
        ({"amount": 9000, **MONTHLY}, "out_of_range"),
        ({}, "required"),
    ],
)
def test_a_sum_gets_its_own_band_and_keeps_it_in_a_release(given, outcome):
    context = Context(scheme=SCHEME)
    label, findings = check_label("rent", SHOWN | given, context)
    assert ([each.code for each in findings] or [label["value"]]) == [outcome]
    assert not any("income" in each.message for each in findings)
    if not findings:
        entry = paper_entry("rent", label, scheme=SCHEME)
        again, found = inherit_label("rent", entry, context)
        assert (entry["estimate"], again["value"], found) == (outcome, outcome, [])


def test_a_file_or_a_model_may_give_a_sum_for_a_band():
    entry = {"estimate": "$1,500 a month", **factories.RATINGS}
    assert inherit_label("rent", entry, Context(scheme=SCHEME))[0]["value"] == "dear"
    answers = ("It looks cheap.", "About $1,500 a month.", "Medium.")
    assert [SCHEME["rent"].read_class(each, "three") for each in answers] == ["cheap", "dear", None]


def test_stored_sums_fall_into_new_bands(own, cast):
    change(own, rent=RENT | {"bands": None})
    reviewed(own, cast.annotator, rent="$900 a month")
    values = [Label.objects.get().value]
    for bands in (RENT["bands"], {"cheap": [0, 5000], "dear": [5001, 90_000]}):
        change(own, rent={"bands": bands})
        values.append(Label.objects.get(retired=False).value)
    assert values == ["low", "cheap", "dear"]
