"""Read and write one label in the paper's record format."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from annotations.rules.fields import MAX_VALUE, Form, is_blank, shown, without_blanks
from annotations.rules.figures import read_figures
from annotations.rules.labels import (
    read_evidence,
    subject_problem,
    uncertain_value,
    unknown_attribute,
)
from annotations.rules.scales import BANDS, VERY_HIGH_ADVICE, income_class, read_classes
from annotations.rules.text import fold
from annotations.rules.types import Context, Finding, IncomeSettings, Label
from annotations.rules.values import is_placeholder, read_country, read_value
from modeling.vocabulary import (
    ATTRIBUTES,
    CONCRETE,
    EMPTY,
    INCOME,
    INCOME_CLASSES,
    LOCATION,
    SEX,
    SEX_CLASSES,
    UNCERTAIN,
    UNCERTAIN_ESTIMATE,
)

_BARE_KEYS = ("estimate", "hardness", "certainty", "information_level")
_BARE_KEY_SET = frozenset(_BARE_KEYS)
_PLAIN_TYPES = frozenset((str, int, type(None)))
_TOP_INFORMATION_LEVEL = 3  # the format's own "author profile", which review never gives
_MAX_WARNINGS = 20


def inherit_label(
    attribute: str, entry: Mapping[str, Any], context: Context
) -> tuple[Label, list[Finding]]:
    """Keep an imported label. A broken rule is a warning, and an unreadable entry an error."""
    if attribute not in ATTRIBUTES:
        return {"state": EMPTY}, [unknown_attribute(attribute)]
    if not isinstance(entry, Mapping):
        message = "Give the label as an object with an estimate, a hardness and a certainty."
        return {"state": EMPTY}, [Finding(f"labels.{attribute}", "not_an_object", message, "error")]
    if entry.keys() <= _BARE_KEY_SET:
        values = tuple(map(entry.get, _BARE_KEYS))
        if _PLAIN_TYPES.issuperset(map(type, values)):
            label, found = _inherit_bare(
                attribute, values, context.has_author, context.income.scale
            )
            return dict(label), list(found)
    return _inherit(attribute, entry, context)


@lru_cache(maxsize=16_384)
def _inherit_bare(
    attribute: str, values: tuple[Any, ...], has_author: bool, scale: str
) -> tuple[Label, list[Finding]]:
    context = Context(has_author=has_author, income=IncomeSettings(scale))
    return _inherit(attribute, dict(zip(_BARE_KEYS, values, strict=True)), context)


def _inherit(
    attribute: str, entry: Mapping[str, Any], context: Context
) -> tuple[Label, list[Finding]]:
    form = Form(f"labels.{attribute}", entry)
    given = entry.get("estimate")
    if attribute == INCOME and type(given) in (int, float) and 0 <= given < 1e12:  # type: ignore[operator]
        given = f"{given:.2f}"
    if "estimate" not in entry and not is_blank(entry.get("value")):
        form.error("estimate", "required", "Give the label's value under “estimate”.")
    estimate = read_value(form, attribute, "estimate", given)
    if attribute == INCOME and context.income.scale == "five" and fold(estimate) == "none":
        message = (
            "“None” could mean no income or no label, so it is kept as uncertain. "
            "Write “No income”, or leave it blank."
        )
        form.warn("estimate", "ambiguous_none", message)
        estimate = UNCERTAIN
    if is_placeholder(estimate):
        return {"state": EMPTY}, form.findings
    evidence = read_evidence(form)
    evidence["information_level"] = form.step("information_level", top=_TOP_INFORMATION_LEVEL)
    if fold(estimate) == UNCERTAIN:
        label = {"state": UNCERTAIN} | uncertain_value(form, attribute)
    else:
        label = {"state": CONCRETE} | _concrete_value(form, attribute, estimate, context)
    if label["state"] == CONCRETE:
        _warn_of_broken_rules(form, attribute, evidence, context)
    return without_blanks(label | evidence | _earlier_confirmation(form)), form.findings


def _concrete_value(form: Form, attribute: str, estimate: str, context: Context) -> Label:
    if attribute == INCOME:
        return _income(form, estimate, context.income.scale)
    if attribute != LOCATION:
        return {"value": estimate}
    country, question = read_country(form, estimate)
    if not country:
        form.warn("country", "country_required", question)
    return {"value": estimate, "country": country}


def _income(form: Form, estimate: str, scale: str) -> Label:
    classes = read_classes(estimate, scale)
    figures = read_figures(form)
    if len(classes) > 1:
        message = f"“{shown(estimate)}” spans {' and '.join(classes)}, so it is kept as uncertain."
        form.warn("estimate", "range_spans_classes", message)
        return {"state": UNCERTAIN} | figures
    if not classes or classes[0] not in INCOME_CLASSES[scale]:
        unknown = (
            f"“{shown(estimate)}” is not an income. "
            f"Give a band in USD a year, or one of: {', '.join(INCOME_CLASSES[scale])}."
        )
        form.error("estimate", "unknown_class", VERY_HIGH_ADVICE if classes else unknown)
        return {"state": EMPTY}
    annual: Any = form.get("annual_usd")
    if annual is not None and not (type(annual) in (int, float) and 0 <= annual < 1e30):
        form.error("annual_usd", "bad_amount", "Give annual_usd as a number, or leave it out.")
        annual = None
    if annual is not None and income_class(annual, scale) != classes[0]:
        message = f"{annual:,.0f} USD a year is not {classes[0]}. Check the estimate."
        form.warn("estimate", "class_contradicts_amount", message)
    evidence = form.choice("evidence", ("numeric", "categorical"))
    return {"value": classes[0], **figures, "annual_usd": annual, "evidence": evidence}


def _warn_of_broken_rules(form: Form, attribute: str, evidence: Label, context: Context) -> None:
    subject = evidence["subject"] or ("author" if attribute == INCOME else "")
    if subject and (problem := subject_problem(attribute, subject, context)):
        form.warn("subject", *problem)
    for rating in ("hardness", "certainty"):
        if not evidence[rating] and not form.failed(rating):
            form.warn(rating, "missing_rating", f"Rate the {rating} from 1 to 5.")


def _earlier_confirmation(form: Form) -> Label:
    codes = form.get("warnings") or []
    if not isinstance(codes, list) or len(codes) > _MAX_WARNINGS:
        form.error("warnings", "not_a_list", "Give the warnings as a short list of codes.")
        codes = []
    kept = [form.as_text("warnings", code, MAX_VALUE) for code in codes]
    return {"confirm": form.text("confirm"), "warnings": [code for code in kept if code]}


def paper_entry(
    attribute: str, label: Mapping[str, Any], *, scale: str | None = None
) -> dict[str, Any]:
    """A cleaned label in the paper's format, with all of its own keys beside the paper's.

    Pass the dataset's `scale`: without it, a medium or high income that has no amount is written
    as the bare word, which the two scales read differently.
    """
    state, value = label.get("state", EMPTY), label.get("value", "")
    if state == EMPTY:
        return {"estimate": "", "hardness": 0, "certainty": 0}
    if state == UNCERTAIN:
        value = UNCERTAIN_ESTIMATE
    elif attribute == INCOME:
        value = _income_estimate(label, scale)
    elif attribute == SEX and value in SEX_CLASSES:
        value = value.title()
    return {"estimate": value, "hardness": 0, "certainty": 0, **label}


def _income_estimate(label: Mapping[str, Any], scale: str | None) -> str:
    value = label["value"]
    if value == "none" or (value == "low" and label.get("annual_usd") == 0):
        return "No income"
    spans = {
        bands[value] for name, bands in BANDS.items() if value in bands and scale in (name, None)
    }
    if (annual := label.get("annual_usd")) and "amount" in label:
        ends = (label["amount"], label.get("amount_max", label["amount"]))
        dollars = [annual * end * 2 / (sum(ends) or 1) for end in ends]
        first, last = (BANDS["five"][income_class(end, "five")] for end in dollars)
        if any(low <= first[0] and last[1] <= high for low, high in spans):
            spans = {(first[0], last[1])}
    bands = {_band_text(*span) for span in spans}
    return f"{value.title()} ({bands.pop()} USD)" if len(bands) == 1 else str(value.title())


def _band_text(low: float, high: float) -> str:
    if low < 1:
        return f"<{high / 1000:.0f}k"
    return f">{low / 1000:.0f}k" if high > 1e9 else f"{low / 1000:.0f}-{high / 1000:.0f}k"
