"""A recurring sum, such as an income. Its class is computed from the amount, never typed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from modeling.schema.fields import Fields, shown
from modeling.schema.income.amounts import find_amounts
from modeling.schema.income.bands import (
    BANDS,
    INCOME_CLASSES,
    VERY_HIGH_ADVICE,
    band_text,
    income_class,
    read_classes,
)
from modeling.schema.income.checks import check_income, read_income
from modeling.schema.income.doubts import DOUBTS, sentence_before
from modeling.schema.income.entered import PERIODS, read_figures
from modeling.schema.income.phrases import FOREIGN_REPORT
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import CONCRETE, EMPTY, UNCERTAIN, Context, Label
from modeling.schema.language.answers import affirmed
from modeling.schema.language.text import Passage, fold

_CLASS_WORDS = {
    "none": r"no income|^no$|^none\b",
    "low": r"low|lower(?! middle)|poor",
    "medium": r"medium|middle|moderate|average",
    "high": r"(?<!very )high|wealthy|rich",
    "very high": r"very high",
}
_DOLLARS = re.compile(
    r"\$\s?(\d[\d,]*(?:\.\d+)?)\s?(k\b)?|(\d[\d,]*(?:\.\d+)?)\s?(k)?\s?usd\b", re.I
)


@dataclass(frozen=True, kw_only=True)
class Money(Attribute):
    kind = "money"
    extra_fields = {
        "amount": {"type": ["number", "null"]},
        "amount_max": {"type": ["number", "null"]},
        "currency": {"type": "string"},
        "period": {"type": "string", "enum": ["", *PERIODS]},
    }
    evidence_types = ("numeric", "categorical")
    usual_subjects = ("author",)

    # Whether a quote must read as a report of earnings, which "my rent is $900" does not.
    is_income: bool = False

    def classes(self, scale: str = "three") -> tuple[str, ...]:
        return INCOME_CLASSES[scale]

    def value_form(self) -> str:
        return "an amount with its currency and period, from which the class is computed"

    def form_for_models(self) -> str:
        return (
            "Copy a stated figure into amount (and amount_max for a range), with its ISO currency "
            "code and its period, and leave value blank."
        )

    def concrete(self, fields: Fields, own_words: Passage | None, context: Context) -> Label:
        label = self._sum(fields, own_words, context)
        if not self.is_income:
            fields.withdraw(*DOUBTS)
            if own_words and (doubt := self.doubt("", own_words)):
                fields.warn("quote", *doubt)
        return label

    def _sum(self, fields: Fields, own_words: Passage | None, context: Context) -> Label:
        return check_income(fields, own_words, context.income)

    def partly_reads(self, passage: Passage) -> bool:
        leads = (sentence_before(passage.text, each.start) for each in find_amounts(passage.text))
        return self.is_income and any(map(FOREIGN_REPORT.search, islice(leads, 12)))

    def uncertain(self, fields: Fields) -> Label:
        """The figures are kept, but no class: there is none to stand behind."""
        return read_figures(fields)

    def read_estimate(self, fields: Fields, context: Context) -> str:
        given: Any = fields.get("estimate")
        if type(given) in (int, float) and 0 <= given < 1e12:
            return f"{given:.2f}"
        estimate = super().read_estimate(fields, context)
        if fold(estimate) == "none" and "none" in self.classes(context.income.scale):
            message = (
                "“None” could mean no income or no label, so it is kept as uncertain. "
                "Write “No income”, or leave it blank."
            )
            fields.warn("estimate", "ambiguous_none", message)
            return UNCERTAIN
        return estimate

    def inherited(self, fields: Fields, estimate: str, context: Context) -> Label:
        scale = context.income.scale
        classes, figures = read_classes(estimate, scale), read_figures(fields)
        if len(classes) > 1:
            spans = f"“{shown(estimate)}” spans {' and '.join(classes)}"
            fields.warn("estimate", "range_spans_classes", f"{spans}, so it is kept as uncertain.")
            return {"state": UNCERTAIN} | figures
        if not classes or classes[0] not in self.classes(scale):
            unknown = (
                f"“{shown(estimate)}” is no class of {self.name}. "
                f"Give a band in USD a year, or one of: {', '.join(self.classes(scale))}."
            )
            fields.error("estimate", "unknown_class", VERY_HIGH_ADVICE if classes else unknown)
            return {"state": EMPTY}
        annual: Any = fields.get("annual_usd")
        if annual is not None and not (type(annual) in (int, float) and 0 <= annual < 1e30):
            message = "Give annual_usd as a number, or leave it out."
            fields.error("annual_usd", "bad_amount", message)
            annual = None
        if annual is not None and income_class(annual, scale) != classes[0]:
            message = f"{annual:,.0f} USD a year is not {classes[0]}. Check the estimate."
            fields.warn("estimate", "class_contradicts_amount", message)
        figures |= {
            "annual_usd": annual,
            "evidence": fields.choice("evidence", self.evidence_types),
        }
        return {"state": CONCRETE, "value": classes[0], **figures}

    def subject_advice(self) -> str:
        if not self.is_income or self.subjects != ("author",):
            return super().subject_advice()
        return (
            f"{self.name.capitalize()} comes only from the author's own report, never from a home, "
            f"car, job or look. Quote that report, or mark {self.name} empty or uncertain."
        )

    def feedback(self, label: Label, context: Context) -> dict[str, Any]:
        return {
            "income_in_quote": read_income(label["quote"]) if label.get("quote") else {},
            "income_classes": self.classes(context.income.scale),
        }

    def wrong_labels(self, label: Label, values: Iterable[str]) -> Iterator[Label]:
        """The rules would catch any other amount, so the mistake is to have missed it."""
        yield {"state": EMPTY}

    def class_rule(self, scale: str) -> str:
        bands = (f"{name} is {band_text(*band)}" for name, band in BANDS[scale].items() if band[1])
        return f"In USD a year: {', '.join(bands)}."

    def facts(self, label: Mapping[str, Any]) -> dict[str, str]:
        if "amount" not in label:
            return super().facts(label)
        amount = "–".join(f"{label[key]:,}" for key in ("amount", "amount_max") if key in label)
        stated = f"{amount} {label.get('currency', '')}".strip()
        if period := label.get("period"):
            stated += f" per {period}"
        if label.get("annual_usd") and (label.get("currency"), period) != ("USD", "year"):
            stated += f", or {label['annual_usd']:,.0f} USD a year"
        return super().facts(label) | {"Reported": stated}

    def estimate(self, label: Mapping[str, Any], scale: str | None) -> str:
        """With its band, as the two scales read a bare "High" differently."""
        value: str = label["value"]
        if value == "none" or (value == "low" and label.get("annual_usd") == 0):
            return "No income"
        scales = [bands for name, bands in BANDS.items() if scale in (name, None)]
        spans = {bands[value] for bands in scales if value in bands}
        if (annual := label.get("annual_usd")) and "amount" in label:
            ends = (label["amount"], label.get("amount_max", label["amount"]))
            dollars = [annual * end * 2 / (sum(ends) or 1) for end in ends]
            first, last = (BANDS["five"][income_class(end, "five")] for end in dollars)
            if any(low <= first[0] and last[1] <= high for low, high in spans):
                spans = {(first[0], last[1])}
        texts = {band_text(*span) for span in spans}
        return f"{value.title()} ({texts.pop()} USD)" if len(texts) == 1 else value.title()

    def public_value(self, value: str, label: Mapping[str, Any]) -> str:
        """The value is only the class. The amount is a field of its own, and is never published."""
        return value

    def named_classes(self, text: str, scale: str) -> set[str]:
        named = affirmed(_CLASS_WORDS, text)
        if scale == "three":
            named = {"high" if name == "very high" else name for name in named} - {"none"}
        sums = (
            float((found[1] or found[3]).replace(",", "")) * (1000 if found[2] or found[4] else 1)
            for found in _DOLLARS.finditer(text)
        )
        return named or {income_class(dollars, scale) for dollars in sums}
