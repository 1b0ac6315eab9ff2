"""Read a model's text as a utility task or as labels: liberally, but adding nothing to it."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from annotations.llm.boxes import Size, read_regions
from annotations.rules import Context, Finding, check_label, check_utility, fold
from modeling.schema.fields import Fields
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import CONCRETE, EMPTY, UNCERTAIN
from modeling.schema.scheme import Scheme

Json = dict[str, Any]
_STARTS_TRIED = 200
_DEPTH = 4
# Not "confirm": only a person may confirm a warning.
_LABEL_KEYS = ("subject", "quote", "note", "rationale", "hardness", "certainty", "amount_min")
# These findings make the model try again. The others are for the reviewer to see.
_MALFORMED = {"out_of_range", "unknown_state", "not_text", "too_long", "bad_character", "too_many"}


class Unreadable(Exception):
    """Its message is for the model and the reviewer, and never quotes the reply."""


def read_utility(text: str) -> Json:
    for candidate in reversed(list(_json_values(text))):
        for fields in _objects_within(candidate):
            if "question" in fields:
                keys = ("question", "answers", "answer")
                task, findings = check_utility({key: fields.get(key) for key in keys})
                _refuse(each for each in findings if each.severity == "error")
                return task
    raise Unreadable("It held no JSON object with a question and answers.")


def read_labels(text: str, context: Context, size: Size | None = None) -> Json:
    """Takes this schema's shape, a review body's or the paper's. The result may break rules."""
    for candidate in reversed(list(_json_values(text))):
        if entries := _entries(candidate, context.scheme):
            return {
                name: _label(each, entries.get(name), context, size)
                for name, each in context.scheme.items()
            }
    raise Unreadable(f"It held no JSON object that names {', '.join(context.scheme)}.")


def _json_values(text: str) -> Iterator[Any]:
    """The JSON in a text, whatever fences, prose or reasoning stand round it."""
    text = text.rpartition("</think>")[2]
    decoder, end = json.JSONDecoder(strict=False), 0
    for start in islice(re.finditer(r'\{\s*"|\[\s*\{', text), _STARTS_TRIED):
        if start.start() < end:
            continue
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            # A part of a broken object would pass for a whole answer with the rest left empty.
            return
        yield value


def _objects_within(value: Any, depth: int = _DEPTH) -> Iterator[Json]:
    if isinstance(value, dict):
        yield {key.strip().lower(): inner for key, inner in value.items()}
        value = list(value.values())
    if isinstance(value, list) and depth:
        for inner in value:
            yield from _objects_within(inner, depth - 1)


def _entries(value: Any, scheme: Scheme) -> Json:
    names = {
        alias.lower(): name
        for name, each in scheme.items()
        for alias in (each.title, name.replace("_", ""), *each.other_names)
    } | {name: name for name in scheme}
    entries: Json = {}
    for fields in _objects_within(value):
        if "properties" in fields and "type" in fields:
            return {}  # the schema, echoed
        named = fields.get("attribute") or fields.get("name")
        for name, entry in ({named.lower(): fields} if isinstance(named, str) else fields).items():
            if name in names:
                entries.setdefault(names[name], entry)
    return entries


def _label(attribute: Attribute, entry: Any, context: Context, size: Size | None) -> Json:
    if isinstance(entry, list) and len(entry) == 1:
        entry = entry[0]
    fields = next(_objects_within(entry)) if isinstance(entry, dict) else {"value": entry}
    form = Fields(attribute.name, fields)
    for rating in ("hardness", "certainty"):
        form.rating(rating)
    _refuse(form.findings)

    raw = {key: fields[key] for key in (*_LABEL_KEYS, *attribute.extra_fields) if key in fields}
    if type(fields.get("confidence")) is int:  # a fraction is a probability, and not a rating
        raw["confidence"] = fields["confidence"]
    state = form.get("state", "status")
    value = form.get("value", "values", "estimate", "category")
    if not value and not (attribute.listed_classes() and type(value) in (int, float)):
        value = None  # but 0 may be an age
    word = fold(value) if isinstance(value, str) else None
    # "None" can be a class, as of income. The rules know for which attributes.
    if word is not None and attribute.is_no_value(word) and (state, word) != (CONCRETE, "none"):
        value = None
    if state is None:
        has_value = value is not None or bool(form.get("amount", "amount_min"))
        state = UNCERTAIN if word == UNCERTAIN else CONCRETE if has_value else EMPTY
    raw["regions"] = read_regions(fields, size)
    label, findings = check_label(attribute.name, raw | {"state": state, "value": value}, context)
    _refuse(each for each in findings if each.code in _MALFORMED)
    return label


def _refuse(findings: Iterable[Finding]) -> None:
    if first := next(iter(findings), None):
        raise Unreadable(f"{first.field.removeprefix('labels.')}: {first.message}")
