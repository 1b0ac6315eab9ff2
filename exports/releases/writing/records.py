"""One line of dataset.jsonl: the paper's record format, with a few keys of our own."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from modeling.release import is_target, label_entry
from modeling.schema.attributes import ATTRIBUTES

Line = dict[str, Any]
Entries = Mapping[str, Mapping[str, Any]]
NO_ENTRY = {"estimate": "", "hardness": 0, "certainty": 0}
# Sorted, as PostgreSQL and SQLite hand back a label's keys in different orders.
_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False)


def encode(line: Mapping[str, Any]) -> bytes:
    return _ENCODER.encode(line).encode() + b"\n"


def internal_id(source: str, source_id: str) -> str:
    """Unique in a dataset, and free of white space, so that it can stand alone on a line."""
    return f"{quote(source, safe='')}:{quote(source_id, safe='')}"


def label_keys(entries: Entries) -> Line:
    """The keys of a line that hold its annotations."""
    label: dict[str, Any] = {"others": {}}
    for name, attribute in ATTRIBUTES.items():
        holder = label["others"] if attribute.key_in_others else label
        holder[attribute.key_in_others or name] = entries.get(name, NO_ENTRY)
    available = [attribute.title() for attribute in ATTRIBUTES if attribute in entries]
    return {"label": label, "available_attributes": available}


def entries_of(line: Line) -> Entries:
    entries = ((attribute, label_entry(line, attribute)) for attribute in ATTRIBUTES)
    return {attribute: entry for attribute, entry in entries if entry.get("estimate")}


def is_eligible(line: Line, entries: Entries) -> bool:
    utility = line["utility_gh"]
    return bool(utility["question"] and utility["answers"]) and any(
        map(is_target, entries.values())
    )
