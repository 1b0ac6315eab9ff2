"""The class is computed from what the author reported, and held against the quote."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.rules import Context, IncomeSettings, check_label, read_income
from tests.annotations.rules.corpus import check, codes, figures
from tests.factories import INCOME

FIVE = IncomeSettings("five")


def income(sentence, entered, **options):
    return check("income", sentence, **figures(entered), **options)


@pytest.mark.parametrize(
    "sentence, entered, value, annual",
    [
        ("I make $45k a year", "45000", "medium", 45_000),
        ("my salary is 45,000 USD", "45000", "medium", 45_000),
        ("I earn $15/hr", "15 hour", "medium", 31_200),
        ("I bring home $2,000 a month", "2000 month", "low", 24_000),
        ("I make 160-180k", "160000-180000", "high", 170_000),
        ("I'm low income", "low", "low", None),
        ("I earn £25k a year", "25000 GBP", "medium", 31_250),
        ("I make under $30k", "30000", "low", 29_999),
        ("I make over $150k", "150000", "high", 150_001),
    ],
)
def test_a_report_gets_its_class(sentence, entered, value, annual):
    label, findings = income(sentence, entered)
    assert (label["value"], label.get("annual_usd"), findings) == (value, annual, [])


@pytest.mark.parametrize(
    "dollars, three, five",
    [
        (0, "low", "none"),
        (29_999, "low", "low"),
        (30_000, "medium", "medium"),
        (59_999, "medium", "medium"),
        (60_000, "medium", "high"),
        (150_000, "medium", "high"),
        (150_001, "high", "very high"),
    ],
)
def test_the_edges_of_both_scales(dollars, three, five):
    sentence = f"I make ${dollars} a year"
    assert income(sentence, str(dollars))[0]["value"] == three
    assert income(sentence, str(dollars), settings=FIVE)[0]["value"] == five


def test_hours_a_year_are_a_setting():
    assert income("I earn $15/hr", "15 hour", settings=IncomeSettings(hours_per_year=1000))[0][
        "annual_usd"
    ] == pytest.approx(15_000)


@pytest.mark.parametrize(
    "sentence, fields, code",
    [
        ("I make 160-180k", {"amount": "160-180k", "period": "year"}, "currency_required"),
        ("I make 140-160k", figures("140000-160000"), "range_spans_classes"),
        ("I make $45k a year", figures("45000") | {"value": "high"}, "class_contradicts_amount"),
        ("I make $45k a year", {"value": "high"}, "class_contradicts_amount"),
        ("I make 9,000 zł a month", figures("9000 PLN month"), "no_exchange_rate"),
        ("I make $900", {"amount": 900, "currency": "USD"}, "period_required"),
        ("I make $45k a year", figures("45000") | {"amount": -1}, "bad_amount"),
        ("I make $45k a year", figures("45000") | {"amount": True}, "bad_amount"),
        ("I make $45k a year", figures("45000-40000"), "range_reversed"),
        ("I make $45k a year", figures("45000 ZZZ"), "unknown_currency"),
        ("I make $45k a year", figures("45000 eon"), "unknown_period"),
        ("I'm very high income", {"value": "Very High"}, "unknown_class"),
    ],
)
def test_an_error_cannot_be_confirmed_away(sentence, fields, code):
    findings = check("income", sentence, **fields, confirm="I am sure")[1]
    assert [each.code for each in findings if each.blocks] == [code]


@pytest.mark.parametrize(
    "sentence, entered, code",
    [
        ("my dad makes $200k", "200000", "not_own_income"),
        ("we make $90k combined", "90000", "not_own_income"),
        ("I wish I made $200k", "200000", "not_current"),
        ("I used to make $80k", "80000", "not_current"),
        ("I don't make $100k", "100000", "not_current"),
        ("I don’t make $100k", "100000", "not_current"),
        ("I paid $45k for this car", "45000", "not_income"),
        ("my rent is $2,000 a month", "2000 month", "not_income"),
        ("maxed my 401k", "401000", "not_income"),
        ("I make $45k a year", "54000", "amount_mismatch"),
        ("I make $45k a year", "45000 month", "period_mismatch"),
        ("I make £45k a year", "45000", "currency_mismatch"),
        ("I make 140-160k", "140000", "range_narrowed"),
        ("I'm low income", "high", "value_mismatch"),
        ("I make «$45k a year»", "45000", "no_first_person"),
        ("Zarabiam 45 000 dolarów rocznie", "45000", "no_first_person"),
        ("Bei mir sind es 45.000 € im Jahr", "45000 EUR", "no_first_person"),
        ("年収は500万円です", "5000000 JPY", "no_first_person"),
    ],
)
def test_a_warning_blocks_until_it_has_a_reason(sentence, entered, code):
    findings = income(sentence, entered)[1]
    assert code in [each.code for each in findings]
    assert all(each.severity == "warning" and each.blocks for each in findings)
    assert all(each.blocks for each in income(sentence, entered, confirm=" ")[1])
    label, findings = income(sentence, entered, confirm="I read the whole post")
    assert not any(each.blocks for each in findings)
    assert label["confirm"] == "I read the whole post" and code in label["warnings"]


def test_a_range_over_two_classes_is_kept_as_uncertain():
    label, findings = income("I make 140-160k", "140000-160000", state="uncertain")
    assert (label["amount_max"], "value" in label, findings) == (160_000, False, [])


@pytest.mark.parametrize("subject", ["depicted", "post", "unclear", "author"])
def test_income_from_the_look_of_a_car_is_an_error(subject):
    label = INCOME | {"subject": subject, "quote": "", "note": "a sports car", "confirm": "sure"}
    findings = check_label("income", label, Context("my new ride", has_author=True))[1]
    assert [each.severity for each in findings] == ["error"]


def test_a_quote_from_another_persons_comment_is_an_error():
    own = Context("my flat", comments=("thanks!",), has_author=True)
    findings = check_label("income", INCOME | {"confirm": "sure"}, own)[1]
    assert [(each.code, each.blocks) for each in findings] == [("quote_not_found", True)]


CURRENCIES = [
    ("${}", "USD"),
    ("{} USD", "USD"),
    ("{} dollars", "USD"),
    ("£{}", "GBP"),
    ("{} quid", "GBP"),
    ("{}€", "EUR"),
    ("EUR {}", "EUR"),
    ("C${}", "CAD"),
]
PERIODS = {
    "hour": ([" an hour", "/hr", " per hour", " hourly"], 2080),
    "week": ([" a week", "/wk", " weekly"], 52),
    "fortnight": ([" every two weeks", " biweekly"], 26),
    "month": ([" a month", "/mo", " per month", " pcm"], 12),
    "year": ([" a year", "/yr", " annually", " per annum", " p.a."], 1),
}
REPORTS = ["I make {}", "i’m earning about {}", "My pay is {}", "I BRING HOME {}, so yeah"]
DENIALS = ["I don’t make {}", "My aunt earns {}", "I wish I made {}", "I spend {}", "We get {}"]


@st.composite
def sums(draw):
    """A sum as someone might write it, and what it means."""
    amount = draw(st.integers(1, 999) | st.integers(1000, 2_000_000) | st.just(45_000))
    grouped = f"{amount:,}"
    spellings = [str(amount), grouped, grouped.replace(",", "."), f"{grouped}.00"]
    if amount % 100 == 0:
        spellings.append(f"{amount / 1000:g}k")
    pattern, currency = draw(st.sampled_from(CURRENCIES))
    period = draw(st.sampled_from(list(PERIODS)))
    text = pattern.format(draw(st.sampled_from(spellings)))
    text += draw(st.sampled_from(PERIODS[period][0]))
    return text, {"amount": amount, "currency": currency, "period": period}


@given(sums(), st.sampled_from(REPORTS))
def test_any_spelling_of_a_sum_is_read_back_and_passes(written, report):
    text, meant = written
    assert read_income(report.format(text)) == meant
    settings = IncomeSettings(usd_per_unit=dict.fromkeys(("GBP", "EUR", "CAD"), 1))
    label, findings = check("income", report.format(text), settings, **meant)
    assert findings == []
    assert label["annual_usd"] == meant["amount"] * PERIODS[meant["period"]][1]


@given(sums(), st.sampled_from(DENIALS))
def test_no_spelling_of_a_sum_gets_a_denial_through(written, denial):
    text, meant = written
    assert any(code.startswith("not_") for code in codes("income", denial.format(text), **meant))


@given(sums(), st.integers(1, 500))
def test_any_other_amount_is_noticed(written, error):
    text, meant = written
    wrong = meant | {"amount": meant["amount"] + error}
    assert "amount_mismatch" in codes("income", f"I make {text}", **wrong)
