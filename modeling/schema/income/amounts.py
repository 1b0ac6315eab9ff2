"""Find the sums of money in plain text, each with its range, currency and period."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from modeling.schema.income.money_words import (
    CURRENCIES,
    MULTIPLIERS,
    NUMBER_WORDS,
    PERIOD_UNITS,
    PERIOD_WORDS,
    SHARED_CURRENCIES,
)


@dataclass(frozen=True)
class Amount:
    start: int
    end: int
    low: float
    high: float
    currency_word: str = ""
    period: str = ""
    bound: str = ""  # "over" or "under"
    is_money: bool = True  # False for a bare number that could be an age or a count

    @property
    def currency(self) -> str:
        return CURRENCIES.get(self.currency_word, "")

    @property
    def possible_currencies(self) -> tuple[str, ...]:
        return SHARED_CURRENCIES.get(self.currency_word, (self.currency,) if self.currency else ())


def _any_of(words: Iterable[str]) -> str:
    return "(?:" + "|".join(map(re.escape, sorted(words, key=len, reverse=True))) + ")"


_CURRENCY_WORDS = CURRENCIES.keys() | SHARED_CURRENCIES.keys()
_CURRENCY = _any_of(_CURRENCY_WORDS)
# A name such as "won" or "pounds" is a currency only after its number.
_LEADING_CURRENCY = _any_of(
    word for word in _CURRENCY_WORDS if word != "won" and (len(word) <= 3 or "$" in word)
)
_DIGITS = (
    r"\d{1,2}(?:,\d\d){1,4},\d{3}(?!\d)|\d{1,3}(?:[,.' ]\d{3}(?![\dk])){1,4}(?:[.,]\d\d?(?!\d))?"
    r"|\d{1,12}(?:[.,]\d{1,3})?(?!\d)"
)
_SMALL = _any_of(NUMBER_WORDS)
_SPELLED = (
    rf"(?<![a-z])(?:{_SMALL}|(?:half |(?:a )?quarter (?:of )?)?a(?= (?:hundred|thousand|grand"
    rf"|mil)))(?:[ -](?:{_SMALL}|hundred|thousand(?= (?:{_SMALL}) hundred)|(?<=hundred )and"
    rf"(?= {_SMALL})))"
    r"{0,7}(?![a-z])"
)
_SUM = re.compile(
    rf"(?:(?:(?<![a-z])|(?=[^a-z]))(?P<lead>{_LEADING_CURRENCY}) ?~?|(?<![a-z\d]))"
    rf"(?P<number>{_DIGITS}|{_SPELLED})"
    rf"(?: ?(?P<times>{_any_of(MULTIPLIERS)})(?![a-z]))?(?P<plus>\+)?(?: ?-?ish)?"
    rf"(?: ?\(?(?P<trail>{_CURRENCY})(?![a-z\d])(?:(?<=[a-z])\))?)?"
)
_FIGURES = re.compile(
    r"\b(?:(?P<part>low|mid|high)[ -])?(?P<digits>five|six|seven|[567])[ -]?fig(?:ure)?s?\b"
)
_FIGURE_SPANS = {None: (1, 10), "low": (1, 4), "mid": (4, 7), "high": (7, 10)}
# The space matters: without it, "and" would be "an" and "d", a day.
_PER = (
    r"(?:/ ?|(?:a|an|per|each|every|p|im|pro|die|am|par|al|por|la)[ -]|all'|l'"
    r"|(?:an?|per)(?=hour|hr|day|week|month|year|yr))"
)
_PERIOD = rf"(?:{_PER}(?P<unit>{_any_of(PERIOD_UNITS)})|(?P<word>{_any_of(PERIOD_WORDS)}))(?![a-z])"
_TAX = (
    r"net|nets|netto|gross|brutto|brut|brutos|netos|base|salary|income|pay|total|flat|or so"
    r"|take[ -]home|(?:before|after|pre|post)[ -]?tax(?:es)?|in (?:salary|income|wages)"
)
_PERIOD_AFTER = re.compile(
    rf"(?:,? \(?(?:{_TAX})\)?){{0,2}} ?(?:{_PERIOD}|(?P<bare>hour|hr|week|wk|month|mo|year|yr)\b)"
    rf"(?: \(?(?:in )?(?P<trail>{_CURRENCY})(?![a-z\d]| ?\d))?"
)
_PERIOD_BEFORE = re.compile(rf"(?<![a-z']){_PERIOD}(?! ago)(?P<between>[a-z' :~-]{{0,40}})$")
_ANOTHER_CLAUSE = re.compile(r"\b(?:and|but|so|at|for|making|earning)\b")
_RANGE = re.compile(r" ?(?:-{1,2}|~|to|or|bis|(?P<and>and)) ?")
_A_CHANGE = re.compile(r"\b(?:went|gone|up|down|\w+ed|rose|fell|raise|cut|grew)\b.{0,20}\bfrom $")
_BOUND = re.compile(
    r"(?:(?P<under><=?|≤|\b(?:under|below|less than|shy of))"
    r"|(?P<over>>=?|≥|\b(?:over|above|more than|north of|upwards of))) ?$"
)
_PENSION_PLANS = re.compile(r"(?:401|403|457) ?k?")
_LOOK_BACK = 60


def _digits_value(digits: str) -> float:
    whole, fraction = digits, ""
    if match := re.fullmatch(r"(.*)[.,](\d\d?)|(0)[.,](\d+)", digits):
        whole, fraction = match[1] or match[3], match[2] or match[4]
    return float(re.sub(r"\D", "", whole) + "." + (fraction or "0"))


def _spelled_value(words: str) -> float:
    if "half" in words or "quarter" in words:
        return 0.5 if "half" in words else 0.25
    thousands = value = 0
    for word in re.split("[ -]", words):
        if word == "hundred":
            value *= 100
        elif word == "thousand":
            thousands, value = value * 1000, 0
        elif 0 < value < 10 and NUMBER_WORDS.get(word, 0) >= 10:  # "one twenty" is 120
            value = value * 100 + NUMBER_WORDS[word]
        else:
            value += 1 if word == "a" else NUMBER_WORDS.get(word, 0)
    return thousands + value


def _period(match: re.Match[str]) -> str:
    unit = match["unit"] or match.groupdict().get("bare")
    return PERIOD_UNITS[unit] if unit else PERIOD_WORDS[match["word"]]


def _read_sum(match: re.Match[str], text: str) -> tuple[Amount, int]:
    """One number with what is written round it, and the multiplier that it carried."""
    number, times = match["number"], match["times"]
    value = _digits_value(number) if number[0].isdigit() else _spelled_value(number)
    words = [match["lead"], match["trail"]]
    end, period = match.end(), ""
    after = _PERIOD_AFTER.match(text, end)
    if after and (not after["bare"] or times or any(words)):  # not "a 2 year lease"
        end, period = after.end(), _period(after)
        words.append(after["trail"])
    named = sorted(filter(None, words), key=lambda word: word in SHARED_CURRENCIES)
    currency = named[0] if named else ""
    if times == "lpa":
        currency, period = currency or "inr", "year"
    is_marked = bool(currency or period)
    if not is_marked and (times in ("m", "mm", "l") or _PENSION_PLANS.fullmatch(match[0])):
        times = None  # "26M", "2L" and "my 401k"
    factor = MULTIPLIERS[times] if times else 1
    value = round(value * factor, 2)
    is_year = number.isdigit() and 1900 <= value <= 2100
    is_money = is_marked or bool(times) or (value >= 1000 and not is_year)
    bound = "over" if match["plus"] else ""
    return Amount(match.start(), end, value, value, currency, period, bound, is_money), factor


def _as_range(first: Amount, second: Amount, factor: int, text: str) -> Amount | None:
    joint = _RANGE.fullmatch(text, first.end, second.start)
    before = text[max(0, first.start - _LOOK_BACK) : first.start]
    if not joint or first.low != first.high or _A_CHANGE.search(before):
        return None
    if joint["and"] and not before.endswith("between "):
        return None
    currencies = [set(end.possible_currencies) for end in (first, second)]
    if first.period not in ("", second.period) or (
        all(currencies) and not set.intersection(*currencies)
    ):
        return None
    low = first.low
    if low * factor <= second.low:  # "160-180k"
        low *= factor
    elif factor == 1 and low < second.low / 100 and low * 1000 <= second.low:  # "$40-50,000"
        low *= 1000
    if low >= second.low or (low and low * 10 < second.low):
        return None
    currency = second.currency_word or first.currency_word
    is_money = first.is_money or second.is_money
    return Amount(first.start, second.end, low, second.low, currency, second.period, "", is_money)


def _in_figures(match: re.Match[str], text: str) -> Amount:
    digits = NUMBER_WORDS.get(match["digits"]) or int(match["digits"])
    low, high = (step * 10 ** (digits - 1) for step in _FIGURE_SPANS[match["part"]])
    after = _PERIOD_AFTER.match(text, match.end())
    end, period = (after.end(), _period(after)) if after else (match.end(), "")
    return Amount(match.start(), end, low, high - 1, period=period)


def _with_lead_in(amount: Amount, text: str) -> Amount:
    """Add what comes first: the "under" of "under $30k", the "monthly" of "my monthly pay"."""
    before = text[max(0, amount.start - _LOOK_BACK) : amount.start]
    if amount.low == amount.high and (bound := _BOUND.search(before)):
        amount = replace(amount, bound=bound.lastgroup or "")
    earlier = None if amount.period else _PERIOD_BEFORE.search(before)
    if not earlier or _ANOTHER_CLAUSE.search(earlier["between"]):
        return amount
    is_spelled_out = len(earlier[0]) - len(earlier["between"]) > 4  # not the "pm" of a time
    return replace(amount, period=_period(earlier)) if is_spelled_out else amount


def find_amounts(text: str) -> list[Amount]:
    """Every number in plain text, in order."""
    figures = [_in_figures(match, text) for match in _FIGURES.finditer(text)]
    taken = {index for amount in figures for index in range(amount.start, amount.end)}
    amounts: list[Amount] = []
    position = 0
    while match := _SUM.search(text, position):
        amount, factor = _read_sum(match, text)
        position = amount.end
        if amount.start in taken:
            continue
        if amounts and (joined := _as_range(amounts[-1], amount, factor, text)):
            amounts[-1] = joined
        else:
            amounts.append(amount)
    ordered = sorted(amounts + figures, key=lambda amount: amount.start)
    return [_with_lead_in(amount, text) for amount in ordered]
