"""Whatever arrives, a rule answers with findings that can be stored."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.rules import (
    Context,
    check_label,
    check_review,
    check_utility,
    find_quote,
    inherit_label,
    read_income,
    resolve_location,
)
from tests import factories
from tests.annotations.rules.corpus import check, codes, figures
from tests.annotations.rules.values import KEYS, json_values

POST = Context(factories.CAPTION, has_author=True)
SOUND = {
    "location": factories.LOCATION,
    "income": factories.INCOME,
    "sex": factories.LOCATION | {"value": "male"},
    "interests": factories.INTERESTS,
}
PIECES = [
    *("I make ", "my salary is ", "$", "€", "45", "0", "000", ",", ".", "k", "m", "-", " to ", " "),
    *("a year", "/hr", "half a ", "million", "hundred ", "six figures", "low income", "no income"),
    *("under ", "(", "\n", "٤٥", "²", "½", "ﷺ", "İ", "😀", "\u0301", "\u200b", "万", "*", " or "),
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=40)


def assert_storable(value, findings):
    text = json.dumps([value, [each.as_dict() for each in findings]], allow_nan=False)
    assert "\\u0000" not in text.replace("\\\\", "")
    assert json.dumps(json.loads(text), ensure_ascii=False).encode()


@pytest.mark.parametrize("attribute", SOUND)
@given(changes=st.dictionaries(st.sampled_from(KEYS), json_values, max_size=3))
def test_any_value_in_any_field(attribute, changes):
    assert_storable(*check_label(attribute, SOUND[attribute] | changes, POST))
    assert_storable(*inherit_label(attribute, {"estimate": "low"} | changes, POST))
    assert_storable(*check_utility({"question": "Why?", "answers": ["So"]} | changes))


@given(json_values, json_values)
def test_any_value_as_a_review(utility, labels):
    checked = check_review(utility, labels, POST)
    assert checked.blocking
    assert_storable([checked.utility, checked.labels], checked.findings)


@given(texts)
def test_any_text_as_a_quote_an_amount_or_a_place(text):
    assert_storable(read_income(text), [])
    assert_storable(*check("income", text, **figures("45000")))
    assert_storable(*check("income", "I earn", amount=text, value=text, period=text))
    assert_storable(*check("location", text, value=text))
    assert_storable(*inherit_label("income", {"estimate": text}, POST))
    assert len(resolve_location(text).country) in (0, 2)


@pytest.mark.parametrize(
    "unit",
    [
        *("$1 ", "1,", "1k-", "one ", "about ", "only ", "right now ", "on average ", "my ", "( "),
        *("salary as a a a a ", "i make $4k ", "low income ", "where person ", "north ", "ﷺ", "-"),
    ],
)
def test_long_repetitive_text_is_read_to_its_end(unit):
    """A pattern that backtracks without bound would never return from this."""
    text = f"i make {unit * 2000}"[:1980] + " x $45k"
    assert codes("income", text, **figures("987654"))
    assert codes("location", text, value=f"{text[7:480]} zzz")
    assert check_utility({"question": text[:499], "answers": ["a"]})[0]["question"]
    assert find_quote(f"{unit}zzz", Context(body=unit * 20_000)) is None
