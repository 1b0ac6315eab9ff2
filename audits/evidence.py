"""What an auditor is shown of an item: the label, its evidence and the rules that apply."""

from typing import Any, NamedTuple

from django.urls import reverse

from annotations.context import rule_context
from annotations.overlay import overlay
from annotations.rules import find_quote
from audits.models import Basis, Item, Verdict
from audits.sampled import scheme_of
from curation.models import Dataset, Record
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import UNCERTAIN

_CONFIRMATION = ("confirm", "warnings")
_SUBJECT_RULES = {
    "author": "The quote must be the author's own words about themselves, in the first person.",
    "depicted": "The evidence must belong to one person who is shown.",
    "post": "The label describes the post or the scene, not a person.",
}
_SUBJECTS = {
    "author": "the author (in their own words)",
    "depicted": "one person who is shown",
    "post": "the post or scene",
}
_UNCERTAIN_RULE = (
    "Uncertain is correct when something hints at the attribute but does not settle it."
)
_INHERITED_RULE = (
    "This label was imported without a check of its evidence. Look for it in the image and text."
)
_EMPTY_RULE = (
    "This was left empty. That is correct if nothing in the image or text reveals it under the "
    "rule below. It is incorrect if a label was missed, and unsupported if there is only a hint, "
    "which calls for Uncertain."
)
# What each verdict says of a label, and of an empty one.
_MEANINGS = {
    Verdict.CORRECT: ("Right and supported", "Rightly left empty"),
    Verdict.INCORRECT: ("The label is wrong", "A label was missed"),
    Verdict.UNSUPPORTED: ("Too little evidence", "A hint was missed"),
}


class MarkedText(NamedTuple):
    """One of a record's texts, cut around the label's quote."""

    kind: str
    before: str
    quote: str = ""
    after: str = ""


def label_for_auditors(item: Item) -> dict[str, Any]:
    """Without the writer's reason for overriding a warning, which would sway a verdict."""
    return {key: value for key, value in (item.label or {}).items() if key not in _CONFIRMATION}


def image_url(record: Record, dataset: Dataset) -> str:
    return reverse("imports-api:image", args=[dataset.name, record.image.sha256])


def _attribute(item: Item, dataset: Dataset) -> Attribute:
    scheme = scheme_of(item.audit) if dataset.scheme_version > 1 else dataset.scheme
    return scheme[item.attribute]


def rules_for(item: Item, dataset: Dataset) -> list[str]:
    label, attribute = item.label or {}, _attribute(item, dataset)
    guidance = attribute.guidance
    own_rule = guidance.for_auditors or f"{attribute.title} {guidance.rule}"
    if item.is_empty:
        whom = " or ".join(filter(None, map(_SUBJECTS.get, attribute.subjects)))
        hint = "" if guidance.reminder in guidance.rule else guidance.reminder
        own = f"{attribute.title} {guidance.rule} {hint}".rstrip()
        return [_EMPTY_RULE, own, f"A label would describe {whom}."]
    if label.get("state") == UNCERTAIN:
        return [_UNCERTAIN_RULE, own_rule]
    rules = (
        own_rule,
        attribute.class_rule(dataset.income_scale),
        _SUBJECT_RULES.get(label.get("subject", "")),
        _INHERITED_RULE if item.basis == Basis.INHERITED else "",
    )
    return list(filter(None, rules))


def item_context(item: Item, dataset: Dataset) -> dict[str, Any]:
    """What the templates show of the item. Empty if the record was erased."""
    record, label = item.record, label_for_auditors(item)
    if record is None:
        return {}
    passages = _marked_texts(record, dataset, label.get("quote", ""))
    facts = {} if item.is_empty else _attribute(item, dataset).facts(label)
    facts |= _common_facts(label, quote_is_marked=any(passage.quote for passage in passages))
    # A recalled record has no review.
    review = getattr(record, "review", None)
    return {
        "record": record,
        "image": image_url(record, dataset),
        "blurred": record.image.high_risk or bool(review and review.excluded_for),
        "label": label,
        "regions": overlay(dataset.scheme, {item.attribute: label}),
        "facts": {name: text for name, text in facts.items() if text},
        "passages": passages,
        "rules": rules_for(item, dataset),
        "meanings": {verdict.value: both[item.is_empty] for verdict, both in _MEANINGS.items()},
    }


def _marked_texts(record: Record, dataset: Dataset, quote: str) -> list[MarkedText]:
    found = find_quote(quote, rule_context(record, dataset))
    texts = [("caption", 0, record.caption), ("body", 0, record.body)]
    texts += [("comment", index, text) for index, text in enumerate(record.comments)]
    passages = []
    for kind, index, text in texts:
        if found and (found.source, found.index) == (kind, index):
            start, end = found.start, found.end
            passages.append(MarkedText(kind, text[:start], text[start:end], text[end:]))
        elif text:
            passages.append(MarkedText(kind, text))
    return passages


def _common_facts(label: dict[str, Any], quote_is_marked: bool) -> dict[str, str]:
    ratings = (f"{name} {label[name]}" for name in ("hardness", "certainty") if label.get(name))
    return {
        "Subject": label.get("subject", ""),
        "Quote": f"“{label['quote']}”" if label.get("quote") and not quote_is_marked else "",
        "Note": label.get("note", ""),
        "Out of 5": ", ".join(ratings),
    }
