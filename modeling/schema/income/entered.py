"""The amount, currency and period entered for an income, in any of their usual spellings."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from modeling.schema.fields import MAX_VALUE, Fields, shown, without_blanks
from modeling.schema.income.amounts import Amount, find_amounts
from modeling.schema.income.money_words import CURRENCIES, PERIOD_UNITS, PERIOD_WORDS
from modeling.schema.labels import IncomeSettings, Label
from modeling.schema.language.text import plain

PERIODS = ("hour", "day", "week", "fortnight", "half-month", "month", "quarter", "year")
MAX_AMOUNT = 10**12
_TIMES_A_YEAR = {
    "week": 52,
    "fortnight": 26,
    "half-month": 24,
    "month": 12,
    "quarter": 4,
    "year": 1,
}
_HOURS_A_DAY = 8
_LOW_KEYS = ("amount_min", "min_amount", "amount_low", "amount_from", "min", "low", "from")
_HIGH_KEYS = ("amount_max", "max_amount", "amount_high", "amount_to", "max", "high", "to")


def times_a_year(period: str, settings: IncomeSettings) -> float:
    if period in _TIMES_A_YEAR:
        return _TIMES_A_YEAR[period]
    return settings.hours_per_year / (1 if period == "hour" else _HOURS_A_DAY)


def tidy(number: float) -> float:
    rounded = round(number, 2)
    return int(rounded) if rounded == int(rounded) else rounded


def as_figures(amount: Amount) -> Label:
    return without_blanks(
        {
            "amount": tidy(amount.low),
            "amount_max": tidy(amount.high) if amount.high > amount.low else None,
            "currency": amount.currency,
            "period": amount.period,
        }
    )


def read_figures(fields: Fields) -> Label:
    """Those of amount, amount_max, currency and period that were given."""
    low, high = fields.get(*_LOW_KEYS), fields.get(*_HIGH_KEYS)
    given = fields.get("amount_range", "range", "amount")
    if isinstance(given, Mapping):
        ends = Fields(fields.path, given)
        given = [ends.get(*_LOW_KEYS), ends.get(*_HIGH_KEYS)]
    if isinstance(given, list | tuple) and len(given) == 2 and None not in given:
        low, high = given
    elif low is None:
        low = given
    figures = _read_number(fields, "amount", low)
    if top := _read_number(fields, "amount_max", high):
        figures["amount_max"] = top.get("amount_max", top["amount"])
        if "amount" not in figures:
            fields.error("amount", "required", "Enter the lower end of the range too.")
            del figures["amount_max"]
        elif figures["amount_max"] < figures["amount"]:
            fields.error("amount_max", "range_reversed", "Put the range's lower amount first.")
            del figures["amount_max"]
        elif figures["amount_max"] == figures["amount"]:
            del figures["amount_max"]
    return figures | without_blanks(
        {"currency": _read_currency(fields), "period": _read_period(fields)}
    )


def _read_number(fields: Fields, key: str, given: Any) -> Label:
    if given is None:
        return {}
    if type(given) in (int, float) and 0 <= given <= MAX_AMOUNT:
        return {"amount": tidy(given)}
    if isinstance(given, str) and len(given) <= MAX_VALUE:
        text = plain(given)
        found = find_amounts(text)
        is_whole_text = len(found) == 1 and (found[0].start, found[0].end) == (0, len(text))
        if is_whole_text and found[0].high <= MAX_AMOUNT:
            return as_figures(found[0])
    fields.error(key, "bad_amount", "Enter a number from 0 to a trillion, such as 45000 or 45k.")
    return {}


@cache
def _currency_codes() -> frozenset[str]:
    import pycountry

    return frozenset(currency.alpha_3 for currency in pycountry.currencies) | {*CURRENCIES.values()}


def _read_currency(fields: Fields) -> str:
    given = plain(fields.text("currency", limit=MAX_VALUE))
    code = CURRENCIES.get(given, given.upper())
    if code and code not in _currency_codes():
        message = f"“{shown(given)}” is not one currency. Give its code, such as USD or EUR."
        fields.error("currency", "unknown_currency", message)
        return ""
    return code


def _read_period(fields: Fields) -> str:
    given = plain(fields.text("period", limit=MAX_VALUE).replace("_", " "))
    unit = given
    for prefix in ("per ", "a ", "an ", "every ", "/"):
        unit = unit.removeprefix(prefix)
    period = (
        PERIOD_WORDS.get(given.rstrip("."))
        or PERIOD_UNITS.get(unit)
        or PERIOD_UNITS.get(unit.removesuffix("s"), "")
    )
    if given and not period:
        fields.error("period", "unknown_period", f"Choose the period from: {', '.join(PERIODS)}.")
    return period
