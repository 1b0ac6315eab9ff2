"""A recurring sum with bands of its own, such as a rent, in place of the income scale."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from modeling.schema.fields import MAX_VALUE, Fields, shown
from modeling.schema.income.amounts import find_amounts
from modeling.schema.income.checks import check_sum
from modeling.schema.income.entered import read_figures, times_a_year
from modeling.schema.kinds.money import Money
from modeling.schema.kinds.number import Band, band_at, bands_text
from modeling.schema.labels import CONCRETE, Context, IncomeSettings, Label, Target
from modeling.schema.language.answers import named_in, spelling
from modeling.schema.language.text import Passage, plain


@dataclass(frozen=True, kw_only=True)
class BandedMoney(Money):
    # In USD a year, in rising order.
    bands: tuple[Band, ...]

    def listed_classes(self) -> tuple[str, ...]:
        return tuple(band.name for band in self.bands)

    def classes(self, scale: str = "three") -> tuple[str, ...]:
        return self.listed_classes()

    def class_rule(self, scale: str) -> str:
        return f"In USD a year: {bands_text(self.bands)}."

    def _band_named(self, text: str) -> str:
        return next((x for x in self.listed_classes() if spelling(x) == spelling(text)), "")

    def _sum(self, fields: Fields, own_words: Passage | None, context: Context) -> Label:
        typed = fields.text("value", "category", "class", "estimate", limit=MAX_VALUE)
        band = self._band_named(typed)
        if label := check_sum(
            fields,
            "" if band else typed,
            band,
            own_words,
            context.income,
            lambda dollars: band_at(self.bands, dollars),
        ):
            return label
        if band:
            return {"value": band, "evidence": "categorical"}
        message = f"Enter the amount, or one of: {', '.join(self.listed_classes())}."
        fields.error(*(("value", "unknown_class") if typed else ("amount", "required")), message)
        return {}

    def read_estimate(self, fields: Fields, context: Context) -> str:
        estimate = self.read_value(fields, "estimate", fields.get("estimate"))
        return self._band_named(estimate) or estimate

    def inherited(self, fields: Fields, estimate: str, context: Context) -> Label:
        """The sum wins over the band beside it, which may come from other bands than these."""
        annual: Any = fields.get("annual_usd")
        if type(annual) in (int, float) and (band := band_at(self.bands, annual)):
            figures = read_figures(fields) | {"annual_usd": annual, "evidence": "numeric"}
            return {"state": CONCRETE, "value": band, **figures}
        if estimate in self.listed_classes():
            return {"state": CONCRETE, "value": estimate, **read_figures(fields)}
        label = self._sum(fields, None, context)
        if "value" not in label:
            advice = "Give a band, or a sum such as “900 USD a month”."
            fields.error("estimate", "unknown_class", f"“{shown(estimate)}” has no band. {advice}")
        return {"state": CONCRETE, **label}

    def estimate(self, label: Mapping[str, Any], scale: str | None) -> str:
        return str(label["value"])

    def class_of(self, target: Target, scale: str) -> str | None:
        return self._band_named(target.value) or None

    def named_classes(self, text: str, scale: str) -> set[str]:
        if named := named_in({name: (name,) for name in self.listed_classes()}, text):
            return named
        return {
            band_at(self.bands, each.low * times_a_year(each.period or "year", IncomeSettings()))
            for each in find_amounts(plain(text))
            if each.is_money and each.currency in ("", "USD")
        } - {""}
