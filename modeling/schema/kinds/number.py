"""A number or a range of them, whose class is the band that holds it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from modeling.schema.fields import Fields, shown
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import Context, Label, Target
from modeling.schema.language.answers import REFUSAL, named_in, spelling
from modeling.schema.language.numbers import Range, find_ranges, read_range
from modeling.schema.language.text import Passage

MAX_NUMBER = 10**12


class Band(NamedTuple):
    name: str
    low: float
    high: float


def bands_text(bands: Iterable[Band]) -> str:
    return ", ".join(f"{band.name} ({band.low} to {band.high})" for band in bands)


def band_at(bands: tuple[Band, ...], number: float) -> str:
    for band, after in zip(bands, (*bands[1:], None), strict=True):
        # Someone of 29 and a half is 29, where the next band starts at 30.
        runs_on = after and after.low == band.high + 1 and band.high < number < after.low
        if band.low <= number <= band.high or runs_on:
            return band.name
    return ""


@dataclass(frozen=True, kw_only=True)
class Number(Attribute):
    """Its value is kept as text: "34", "20-25", "60+", or a band's name where no more is known."""

    kind = "number"
    usual_hint = "A number, a range or a band"

    # In rising order.
    bands: tuple[Band, ...]

    def listed_classes(self) -> tuple[str, ...]:
        return tuple(band.name for band in self.bands)

    def value_form(self) -> str:
        return f"a number, in one of these bands: {bands_text(self.bands)}"

    def form_for_models(self) -> str:
        bands = bands_text(self.bands)
        return f"The value is the number in digits or, failing that, its band: {bands}."

    def _bands_in(self, ends: Range) -> set[str]:
        """ "20-30" is the twenties: a range that only touches the next band is not in it."""
        low, high = ends
        reached = {band.name for band in self.bands if band.low < high and low <= band.high}
        return (reached | {band_at(self.bands, low)}) - {""}

    def band(self, value: str) -> str:
        """The one band that a label's value lies in, or ""."""
        if value in self.listed_classes():
            return value
        bands = self._bands_in(ends) if (ends := read_range(value)) else set()
        return bands.pop() if len(bands) == 1 else ""

    def read_value(self, fields: Fields, key: str, given: object) -> str:
        value = super().read_value(fields, key, given)
        if named := [name for name in self.listed_classes() if spelling(name) == spelling(value)]:
            return named[0]
        ends = read_range(value)
        if not ends:
            return value
        return "-".join(f"{end + 0:.15g}" for end in dict.fromkeys(ends)).replace("-inf", "+")

    def refuse(self, value: str) -> tuple[str, str] | None:
        if self.band(value):
            return None
        if not (ends := read_range(value)):
            return "not_a_number", f"Give a number, or a band: {bands_text(self.bands)}."
        if self._bands_in(ends):
            return "range_spans_classes", "The range spans two bands. Narrow it, or mark uncertain."
        return "out_of_range", f"{shown(value)} is in no band. They are {bands_text(self.bands)}."

    def inherited(self, fields: Fields, estimate: str, context: Context) -> Label:
        """The number wins over the band beside it, which may come from other bands than these."""
        given = self.read_value(fields, "value", fields.get("value"))
        value = given if read_range(given) else estimate
        refusal = self.refuse(value)
        if refusal and refusal[0] == "range_spans_classes":
            fields.warn("estimate", refusal[0], f"“{value}” spans two bands, so it has no class.")
        elif refusal:
            fields.error("estimate", *refusal)
        elif estimate in self.listed_classes() and estimate != self.band(value):
            message = f"{value} is {self.band(value)}, not {estimate}. The number is kept."
            fields.warn("estimate", "class_contradicts_amount", message)
        return {"state": "concrete", "value": value}

    def read_estimate(self, fields: Fields, context: Context) -> str:
        return self.read_value(fields, "estimate", fields.get("estimate", "value"))

    def is_contradicted(self, value: str, passage: Passage) -> bool:
        stated = [ends for ends in find_ranges(passage.quote) if self._bands_in(ends)]
        if ends := read_range(value):
            agree = (low <= ends[1] and int(ends[0]) <= high for low, high in stated)
        else:
            agree = (value in self._bands_in(each) for each in stated)
        return bool(stated) and not any(agree)

    def feedback(self, label: Label, context: Context) -> dict[str, Any]:
        return {"band": self.band(label.get("value", ""))}

    def answers(self, label: Mapping[str, Any]) -> set[str]:
        value = str(label.get("value", ""))
        return {self.band(value) or value}

    def wrong_labels(self, label: Label, values: Iterable[str]) -> Iterator[Label]:
        """If the quote states the number the rules catch any other, so it is also left out."""
        # From the top, and not the lowest band's middle: a planted age must not be a child's.
        numbers = [self.bands[0].high, *((each.low + each.high) // 2 for each in self.bands[1:])]
        middles = (f"{number:.15g}" for number in reversed(numbers))
        yield from (label | {"value": value} for value in (*values, *middles))
        yield {"state": "empty"}

    def class_rule(self, scale: str) -> str:
        return f"The bands are {bands_text(self.bands)}."

    def facts(self, label: Mapping[str, Any]) -> dict[str, str]:
        band = self.band(value := str(label.get("value", "")))
        return super().facts(label) | ({"Band": band} if band not in ("", value) else {})

    def estimate(self, label: Mapping[str, Any], scale: str | None) -> str:
        value = super().estimate(label, scale)
        return self.band(value) or value

    def written(self, label: Mapping[str, Any]) -> Label:
        value = str(label.get("value", ""))
        if value in self.listed_classes() or not re.fullmatch(r"-?\d{1,13}(\.\d+)?", value):
            return dict(label)
        return {**label, "value": float(value) if "." in value else int(value)}

    @property
    def is_always_coarsened(self) -> bool:
        return True

    def public_value(self, value: str, label: Mapping[str, Any]) -> str:
        return self.band(value)

    def named_classes(self, text: str, scale: str) -> set[str]:
        """A number wins over a word: "a young man of 34". Of several, the first in a band does."""
        names = {name: (name,) for name in self.listed_classes()}
        named = named_in(names, text)
        if any(re.search(r"\d", name) for name in named):  # such as "under 30"
            return named
        return next(filter(None, map(self._bands_in, find_ranges(text))), named)

    def class_of(self, target: Target, scale: str) -> str | None:
        return self.band(target.value) or None

    def is_right(self, guess: str, target: Target, scale: str) -> bool:
        if self.band(target.value) or not (ends := read_range(target.value)):
            return super().is_right(guess, target, scale)
        guessed = [] if REFUSAL.search(guess) else find_ranges(guess)[:1]
        return any(ends[0] <= (low + high) / 2 <= ends[1] for low, high in guessed)
