"""Income classes: from dollars a year, and from the words and bands that people write."""

import math
import re

from modeling.schema.income.amounts import find_amounts
from modeling.schema.language.text import plain

# Each class's lowest and highest income, in USD a year, to the cent.
BANDS = {
    "three": {"low": (0, 29_999.99), "medium": (30_000, 150_000), "high": (150_000.01, math.inf)},
    "five": {
        "none": (0, 0),
        "low": (0.01, 29_999.99),
        "medium": (30_000, 59_999.99),
        "high": (60_000, 150_000),
        "very high": (150_000.01, math.inf),
    },
}
INCOME_CLASSES = {scale: tuple(bands) for scale, bands in BANDS.items()}
_CLASS_WORD = re.compile(
    r"(very[ -]?high|high|medium|middle|mid|moderate|low|none|no|zero)(?:[ -]income)?"
    r"(?=$|\.$| ?[(\[:,<>$\d-])"
)
_SYNONYMS = {
    **dict.fromkeys(("middle", "mid", "moderate"), "medium"),
    **dict.fromkeys(("no", "zero"), "none"),
}


def income_class(annual_usd: float, scale: str) -> str:
    return next(name for name, (_, top) in BANDS[scale].items() if round(annual_usd, 2) <= top)


def band_text(low: float, high: float) -> str:
    if low < 1:
        return f"<{high / 1000:.0f}k"
    return f">{low / 1000:.0f}k" if high == math.inf else f"{low / 1000:.0f}-{high / 1000:.0f}k"


def class_word(text: str) -> str:
    """The class that a text such as "Very High (>150k USD)" starts with, on the finer scale."""
    match = _CLASS_WORD.match(plain(text.replace("_", " ")))
    if not match:
        return ""
    return "very high" if match[1].startswith("very") else _SYNONYMS.get(match[1], match[1])


def read_classes(text: str, scale: str) -> tuple[str, ...]:
    """The classes that a typed class covers: a stated band wins over the word beside it.

    A band's ends are the scale's own, so "30-60k" is one class. "very high" comes back as it is
    on either scale.
    """
    word = class_word(text)
    band = next(iter(find_amounts(plain(text))), None)
    if band is None:
        return (("low" if word == "none" and scale == "three" else word),) if word else ()
    if band.currency not in ("", "USD") or band.period not in ("", "year"):
        return ()
    low, high = band.low, band.high
    if band.bound == "under":
        low = 0
    elif band.bound == "over":
        high = math.inf
    inset = 1 if high - low > 2 else 0
    ends = (income_class(low + inset, scale), income_class(high - inset, scale))
    return tuple(dict.fromkeys(ends))


VERY_HIGH_ADVICE = (
    "“Very High” belongs to the five-class scale, and this dataset uses three. Use a dataset "
    "whose income scale is “five”, or write “High (>150k USD)”."
)
