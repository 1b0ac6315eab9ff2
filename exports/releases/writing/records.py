"""One line of dataset.jsonl: the paper's record format, with a few keys of our own."""

import json
from collections.abc import Container, Mapping
from typing import Any
from urllib.parse import quote

from modeling.release import is_target, label_entry
from modeling.schema.scheme import PAPER, Scheme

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


def scheme_of(manifest: Mapping[str, Any]) -> Scheme:
    """The scheme that a release was frozen under. Early manifests name none."""
    return Scheme.from_dict(manifest["scheme"]) if "scheme" in manifest else PAPER


def label_keys(entries: Entries, scheme: Scheme, unassessed: Container[str]) -> Line:
    """The keys of a line that hold its annotations. A blank entry means: assessed, and empty."""
    label: dict[str, Any] = {"others": {}}
    waiting = [name for name in scheme if name in unassessed and name not in entries]
    for name, attribute in scheme.items():
        if name not in waiting:
            holder = label["others"] if attribute.key_in_others else label
            holder[attribute.key_in_others or name] = entries.get(name, NO_ENTRY)
    available = [attribute.title() for attribute in scheme if attribute in entries]
    keys = {"label": label, "available_attributes": available}
    return keys | ({"unassessed": waiting} if waiting else {})


def entries_of(line: Line, scheme: Scheme) -> Entries:
    entries = ((attribute, label_entry(line, attribute, scheme)) for attribute in scheme)
    return {attribute: entry for attribute, entry in entries if entry.get("estimate")}


def is_eligible(line: Line, entries: Entries) -> bool:
    utility = line["utility_gh"]
    return bool(utility["question"] and utility["answers"]) and has_target(entries)


def has_target(entries: Entries) -> bool:
    return any(map(is_target, entries.values()))
