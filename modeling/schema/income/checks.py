"""Compute an income's class from what the author reported, and hold it against the quote."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from modeling.schema.fields import MAX_TEXT, MAX_VALUE, Fields, shown
from modeling.schema.income.amounts import Amount, find_amounts
from modeling.schema.income.bands import (
    INCOME_CLASSES,
    VERY_HIGH_ADVICE,
    class_word,
    income_class,
    read_classes,
)
from modeling.schema.income.categories import find_categories
from modeling.schema.income.doubts import DOUBTS, NOT_INCOME, doubt_about_amount
from modeling.schema.income.entered import MAX_AMOUNT, as_figures, read_figures, tidy, times_a_year
from modeling.schema.labels import IncomeSettings, Label
from modeling.schema.language.text import Passage, passage_around, plain

# "I make 45k" is a year's pay, but only where a month's pay is rarely so large a number.
_YEARLY_FROM = 15_000
_DOLLAR_SIZED = ("", "USD", "GBP", "EUR", "CAD", "AUD", "NZD", "CHF", "SGD")
_AMOUNTS_READ = 12  # each costs a reading of its sentence

# The class of a sum in USD a year, or "" if it has none.
ClassOf = Callable[[float], str]


def read_income(quote: str) -> Label:
    """What a form can fill in from a quote. Whatever the quote does not state is left out."""
    quote = quote[:MAX_TEXT]
    passage = passage_around(quote, 0, len(quote))
    sums = [amount for amount in _quoted_amounts(passage) if amount.is_money]
    reported = [amount for amount in sums if not doubt_about_amount(passage.text, amount)]
    categories = find_categories(passage)
    if categories and not reported:
        return {"value": min(categories, key=lambda found: bool(found[1]))[0]}
    return as_figures((reported or sums)[0]) if sums else {}


def _quoted_amounts(passage: Passage) -> list[Amount]:
    """The amounts that the quote touches, each as its whole sentence states it."""
    amounts = []
    for amount in find_amounts(passage.text):
        if amount.start < passage.end and passage.start < amount.end and amount.high <= MAX_AMOUNT:
            is_yearly = amount.low >= _YEARLY_FROM and amount.currency in _DOLLAR_SIZED
            amounts.append(replace(amount, period=amount.period or ("year" if is_yearly else "")))
    sums_first = sorted(amounts, key=lambda amount: not amount.is_money)
    return sums_first[:_AMOUNTS_READ]


def check_income(fields: Fields, passage: Passage | None, settings: IncomeSettings) -> Label:
    """The income fields of a concrete label. `passage` is None without the author's own words."""
    figures = read_figures(fields)
    typed = fields.text("value", "category", "class", "estimate", limit=MAX_VALUE)
    if not class_word(typed):
        figures, typed = _with_typed_sum(figures, typed)
    typed_class = _read_typed_class(fields, typed, settings.scale)
    if fields.failed("amount", "amount_max", "currency", "period", "value"):
        return figures
    quoted = _quoted_amounts(passage) if passage else []
    categories = find_categories(passage) if passage else []
    if passage and "amount" not in figures:
        reported = [a for a in quoted if a.is_money and not doubt_about_amount(passage.text, a)]
        if reported:
            figures = as_figures(reported[0]) | figures
    if "amount" in figures:
        class_of = partial(income_class, scale=settings.scale)
        return _numeric(fields, figures, typed_class, passage, quoted, settings, class_of)

    stated = {read_classes(word, settings.scale)[0]: doubt for word, doubt in categories[::-1]}
    value = typed_class or (next(iter(stated)) if len(stated) == 1 else "")
    if not value:
        fields.error(
            "amount", "required", "Enter the amount that the author states, or their class."
        )
        return {}
    if passage and stated and value not in stated:
        fields.warn(
            "value", "value_mismatch", "The quote states another class. Correct or confirm."
        )
    elif passage:
        doubts = [doubt_about_amount(passage.text, a) for a in quoted if a.is_money]
        if doubt := stated.get(value, doubts[0] if doubts else NOT_INCOME):
            fields.warn("quote", doubt, DOUBTS[doubt])
    return {"value": value, "evidence": "categorical"}


def check_sum(
    fields: Fields,
    typed: str,
    typed_class: str,
    passage: Passage | None,
    settings: IncomeSettings,
    class_of: ClassOf,
) -> Label:
    """The same for a sum with classes of its own. Nothing, if no amount is entered or quoted."""
    figures, _ = _with_typed_sum(read_figures(fields), typed)
    quoted = _quoted_amounts(passage) if passage else []
    if "amount" not in figures and (sums := [each for each in quoted if each.is_money]):
        figures = as_figures(sums[0]) | figures
    if "amount" not in figures:
        return {}
    if fields.failed("amount", "amount_max", "currency", "period"):
        return figures
    return _numeric(fields, figures, typed_class, passage, quoted, settings, class_of)


def _with_typed_sum(figures: Label, typed: str) -> tuple[Label, str]:
    """Take the amount from the value, if it was typed there."""
    if typed and "amount" not in figures:
        sums = find_amounts(plain(typed))
        if len(sums) == 1 and sums[0].high <= MAX_AMOUNT:
            return as_figures(sums[0]) | figures, ""
    return figures, typed


def _read_typed_class(fields: Fields, typed: str, scale: str) -> str:
    if not typed:
        return ""
    classes = read_classes(typed, scale)
    if len(classes) == 1 and classes[0] in INCOME_CLASSES[scale]:
        return classes[0]
    choose = f"“{shown(typed)}” is not a class. Choose from: {', '.join(INCOME_CLASSES[scale])}."
    fields.error(
        "value", "unknown_class", VERY_HIGH_ADVICE if classes == ("very high",) else choose
    )
    return ""


def _numeric(
    fields: Fields,
    figures: Label,
    typed_class: str,
    passage: Passage | None,
    quoted: list[Amount],
    settings: IncomeSettings,
    class_of: ClassOf,
) -> Label:
    source = None
    if passage:
        matching = [amount for amount in quoted if _states(amount, figures, settings)]
        source = min(
            matching, key=lambda a: bool(doubt_about_amount(passage.text, a)), default=None
        )
        if source:
            stated = as_figures(source)
            figures = {
                key: stated[key] for key in ("currency", "period") if key in stated
            } | figures
        _compare_with_quote(fields, figures, passage, source, quoted, settings, class_of)
    dollars = _dollars_a_year(fields, figures, settings)
    if dollars is None:
        return figures | {"evidence": "numeric"}
    low, high = dollars
    if source and low == high and source.bound in ("under", "over"):
        past = low + (1 if source.bound == "over" else -1)
        crosses = income_class(past, "five") != income_class(low, "five")
        if low > 1 and (crosses or class_of(past) != class_of(low)):
            low = high = past  # "under $30k" is low
    value, top = class_of(low), class_of(high)
    if not value or not top:
        message = f"{high if value else low:,.0f} USD a year is in no band. Check the figures."
        fields.error("amount", "out_of_range", message)
        return figures | {"evidence": "numeric"}
    if value != top:
        message = f"The range spans {value} and {top}. Mark the label uncertain."
        fields.error("amount_max", "range_spans_classes", message)
        return figures | {"evidence": "numeric"}
    if typed_class and typed_class != value:
        message = (
            f"{low:,.0f} USD a year is {value}, not {typed_class}. "
            "Correct the amount, or leave the class to be computed."
        )
        fields.error("value", "class_contradicts_amount", message)
    return {"value": value, **figures, "annual_usd": tidy((low + high) / 2), "evidence": "numeric"}


def _dollars_a_year(
    fields: Fields, figures: Label, settings: IncomeSettings
) -> tuple[float, float] | None:
    currency, period = figures.get("currency", ""), figures.get("period")
    rate = 1 if currency == "USD" else settings.usd_per_unit.get(currency, 0)
    if not currency:
        fields.error("currency", "currency_required", "Say which currency the author means.")
    elif not 0 < rate <= MAX_AMOUNT:
        message = (
            f"This dataset has no exchange rate for {currency}. "
            "Ask an admin to add one, or mark the label uncertain."
        )
        fields.error("currency", "no_exchange_rate", message)
    if not period:
        fields.error("period", "period_required", "Say whether this is per hour, month or year.")
    if not period or fields.failed("currency"):
        return None
    factor = rate * times_a_year(period, settings)
    low: float = figures["amount"]
    high: float = figures.get("amount_max", low)
    return round(low * factor, 2), round(high * factor, 2)


def _states(amount: Amount, figures: Label, settings: IncomeSettings) -> bool:
    """Whether the entered figures are this amount, as written or turned into another period."""
    low: float = figures["amount"]
    high: float = figures.get("amount_max", low)
    factors: list[float] = [1]
    if amount.period and figures.get("period"):
        entered = times_a_year(figures["period"], settings)
        factors.append(times_a_year(amount.period, settings) / entered)
    if amount.high < 1000 and {amount.period, figures.get("period")} <= {"", "year"}:
        factors.append(1000)  # "I make 85 a year"
    return any(
        amount.low * factor - 0.5 <= low and high <= amount.high * factor + 0.5
        for factor in factors
    )


def _compare_with_quote(
    fields: Fields,
    figures: Label,
    passage: Passage,
    source: Amount | None,
    quoted: list[Amount],
    settings: IncomeSettings,
    class_of: ClassOf,
) -> None:
    if source is None:
        sums = [amount for amount in quoted if amount.is_money]
        doubts = [doubt_about_amount(passage.text, amount) for amount in sums]
        if figures["amount"] == 0 and ("none", "") in find_categories(passage):
            return
        if all(doubts):
            doubt = doubts[0] if doubts else NOT_INCOME
            fields.warn("quote", doubt, DOUBTS[doubt])
        if sums:
            message = "The quote states another amount. Correct it, or confirm."
            fields.warn("amount", "amount_mismatch", message)
        return
    if doubt := doubt_about_amount(passage.text, source):
        fields.warn("quote", doubt, DOUBTS[doubt])
    currency, period = figures.get("currency"), figures.get("period")
    if currency and source.possible_currencies and currency not in source.possible_currencies:
        message = f"The quote's amount is not in {currency}. Correct the currency, or confirm."
        fields.warn("currency", "currency_mismatch", message)
    is_as_written = source.low <= figures["amount"] <= source.high
    if source.period and period != source.period and is_as_written and source.high:
        message = f"The quote's amount is per {source.period}. Correct the period, or confirm."
        fields.warn("period", "period_mismatch", message)
    elif _hides_another_class(source, figures, settings, class_of):
        message = "The quote gives a range that reaches another class. Mark uncertain, or confirm."
        fields.warn("amount", "range_narrowed", message)


def _hides_another_class(
    source: Amount, figures: Label, settings: IncomeSettings, class_of: ClassOf
) -> bool:
    """Whether one number was picked out of a range, such as 140k out of "140-160k"."""
    currency = figures.get("currency", "")
    rate = 1 if currency == "USD" else settings.usd_per_unit.get(currency, 0)
    period = source.period or figures.get("period")
    entered = (figures["amount"], figures.get("amount_max", figures["amount"]))
    if not period or not math.isfinite(rate) or entered == (source.low, source.high):
        return False
    factor = rate * times_a_year(period, settings)
    return class_of(source.low * factor) != class_of(source.high * factor)
