"""The numbers and ranges in a text: "34", "thirty-four", "20 to 25", "in her late thirties"."""

import math
import re

from modeling.schema.language.text import plain

Range = tuple[float, float]

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_VALUES = {word: value for value, word in enumerate(_SMALL)} | {
    word: 10 * value for value, word in enumerate(_TENS, 2)
}
_IN_WORDS = re.compile(
    rf"\b(?P<tens>{'|'.join(each[:-1] for each in _TENS)})(?:(?P<decade>ies|ysomething)"
    rf"|y(?:[ -](?P<unit>{'|'.join(_SMALL[1:10])}))?)\b|\b(?P<small>{'|'.join(_SMALL[2:])})\b"
)
_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,13})(?:\.\d{1,15})?(?!\d)"
_RANGE = re.compile(
    r"(?:(?P<part>early|mid|late)[ -])?(?<![\d.])(?P<decade>[1-9]0)(?:'?s|-? ?something)\b"
    r"|(?P<teens>\bteen(?:s|ager?|aged)?\b)"
    rf"|(?P<between>between )?(?<![\d.$£€])(?P<low>(?:(?<!\w)-)?{_NUMBER})"
    rf"(?: ?(?:-|to|(?(between)and|to)) ?(?P<high>-?{_NUMBER}))?"
)
_PARTS = {"early": (0, 3), "mid": (4, 6), "late": (7, 9), None: (0, 9)}
# What may stand around a value: "about 34 years old", "180 cm", "60+".
_AROUND = re.compile(
    r"(?:~|about|around|approx\.?|ca\.?|in \w+)? ?\0 ?(?:\+|%|[^\W\d]+(?: old)?|y/o)?\.?"
)


def _as_digits(found: re.Match[str]) -> str:
    if found["small"]:
        return str(_VALUES[found["small"]])
    number = _VALUES[found["tens"] + "y"] + _VALUES.get(found["unit"], 0)
    return f"{number}s" if found["decade"] else str(number)


def _ends(found: re.Match[str]) -> Range:
    if found["teens"]:
        return 13, 19
    if found["decade"]:
        first, last = _PARTS[found["part"]]
        return int(found["decade"]) + first, int(found["decade"]) + last
    low = float(found["low"].replace(",", ""))
    return low, float(found["high"].replace(",", "")) if found["high"] else low


def find_ranges(text: str) -> list[Range]:
    """A single number is a range whose ends are equal."""
    found = map(_ends, _RANGE.finditer(_IN_WORDS.sub(_as_digits, plain(text))))
    return [(low, max(low, high)) for low, high in found]


def read_range(value: str) -> Range | None:
    """The number or range that a whole value is, with at most a unit beside it."""
    text = _IN_WORDS.sub(_as_digits, plain(value))
    found = _RANGE.search(text)
    if not found or not _AROUND.fullmatch(f"{text[: found.start()]}\0{text[found.end() :]}"):
        return None
    # "45k" is not 45, so it is asked for again.
    if re.fullmatch(r" ?(?:k|thousand|million|hundred|months?(?: old)?)\.?", text[found.end() :]):
        return None
    low, high = _ends(found)
    high = math.inf if text.endswith("+") else high
    return (low, high) if low <= high else None
