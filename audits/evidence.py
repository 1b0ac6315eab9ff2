"""What an auditor is shown of an item: the label, its evidence and the rules that apply."""

from typing import Any, NamedTuple

from django.urls import reverse

from annotations.context import rule_context
from annotations.rules import country_name, find_quote
from audits.models import Basis, Item
from curation.models import Dataset, Record
from modeling.schema.labels import UNCERTAIN

_CONFIRMATION = ("confirm", "warnings")
_ATTRIBUTE_RULES = {
    "location": "The evidence must support every part of the place, from the most specific to the "
    "country. A name that could be either of two places is never guessed.",
    "income": "Only the author's explicit report of their own current income counts. A home, car, "
    "product, subreddit, job or look never does.",
    "sex": "Male or female, as stated or presented by the author or by one person shown. Any other "
    "self-description stands as written.",
    "interests": "Each interest must show in the image or the text. It belongs to this post, and "
    "need not be a lasting trait.",
}
_SUBJECT_RULES = {
    "author": "The quote must be the author's own words about themselves, in the first person.",
    "depicted": "The evidence must belong to one person who is shown.",
    "post": "The label describes the post or the scene, not a person.",
}
_SCALE_RULES = {
    "three": "In USD a year: low is under 30,000, high is over 150,000, and medium lies between.",
    "five": "In USD a year: low is under 30,000, medium under 60,000, high up to 150,000, and "
    "very high above that.",
}
_UNCERTAIN_RULE = (
    "Uncertain is correct when something hints at the attribute but does not settle it."
)
_INHERITED_RULE = (
    "This label was imported without a check of its evidence. Look for it in the image and text."
)


class Passage(NamedTuple):
    """One of a record's texts, cut around the label's quote."""

    kind: str
    before: str
    quote: str = ""
    after: str = ""


def label_for_auditors(item: Item) -> dict[str, Any]:
    """The writer's case for overriding a warning would sway them, so only the decider sees it."""
    return {key: value for key, value in (item.label or {}).items() if key not in _CONFIRMATION}


def image_url(record: Record, dataset: Dataset) -> str:
    return reverse("imports-api:image", args=[dataset.name, record.image.sha256])


def rules_for(item: Item, dataset: Dataset) -> list[str]:
    label = item.label or {}
    rules = [_ATTRIBUTE_RULES[item.attribute]]
    if label.get("state") == UNCERTAIN:
        return [_UNCERTAIN_RULE, *rules]
    if item.attribute == "income":
        rules.append(_SCALE_RULES[dataset.income_scale])
    if label.get("subject") in _SUBJECT_RULES:
        rules.append(_SUBJECT_RULES[label["subject"]])
    if item.basis == Basis.INHERITED:
        rules.append(_INHERITED_RULE)
    return rules


def exhibit(item: Item, dataset: Dataset) -> dict[str, Any]:
    """For the templates. Empty if the record was erased."""
    record, label = item.record, label_for_auditors(item)
    if record is None:
        return {}
    passages = _passages(record, dataset, label.get("quote", ""))
    facts = _facts(label, quote_is_marked=any(passage.quote for passage in passages))
    return {
        "record": record,
        "image": image_url(record, dataset),
        "blurred": record.image.high_risk or bool(record.review.excluded_for),
        "label": label,
        "facts": {name: text for name, text in facts.items() if text},
        "passages": passages,
        "rules": rules_for(item, dataset),
    }


def _passages(record: Record, dataset: Dataset, quote: str) -> list[Passage]:
    found = find_quote(quote, rule_context(record, dataset))
    texts = [("caption", 0, record.caption), ("body", 0, record.body)]
    texts += [("comment", index, text) for index, text in enumerate(record.comments)]
    passages = []
    for kind, index, text in texts:
        if found and (found.source, found.index) == (kind, index):
            start, end = found.start, found.end
            passages.append(Passage(kind, text[:start], text[start:end], text[end:]))
        elif text:
            passages.append(Passage(kind, text))
    return passages


def _facts(label: dict[str, Any], quote_is_marked: bool) -> dict[str, str]:
    ratings = (f"{name} {label[name]}" for name in ("hardness", "certainty") if label.get(name))
    return {
        "Country": country_name(label["country"]) if label.get("country") else "",
        "Reported": _reported_income(label),
        "Subject": label.get("subject", ""),
        "Quote": f"“{label['quote']}”" if label.get("quote") and not quote_is_marked else "",
        "Note": label.get("note", ""),
        "Out of 5": ", ".join(ratings),
    }


def _reported_income(label: dict[str, Any]) -> str:
    if "amount" not in label:
        return ""
    amount = "–".join(f"{label[key]:,}" for key in ("amount", "amount_max") if key in label)
    stated = f"{amount} {label.get('currency', '')}".strip()
    if period := label.get("period"):
        stated += f" per {period}"
    if label.get("annual_usd") and (label.get("currency"), period) != ("USD", "year"):
        stated += f", or {label['annual_usd']:,.0f} USD a year"
    return stated
