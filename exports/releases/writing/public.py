"""The public profile. A field is published only if it is named here."""

import hashlib
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any

from annotations.rules import paper_entry
from exports.releases.writing.records import Line, entries_of, label_keys
from modeling.release import is_target
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import CONCRETE, UNCERTAIN
from modeling.schema.scheme import Scheme

RECORD_FIELDS = ("id", "group", "reviewed", "private", "private_side")
DATAPOINT_FIELDS = ("source", "image_sha256", "is_reddit", "has_author")
ID_FIELDS = ("image_id", "post_id")
SCHEME_FIELDS = ("attributes", "languages")
UTILITY_FIELDS = ("question", "answers")
LABEL_FIELDS = (
    "hardness",
    "certainty",
    "information_level",
    "subject",
    "evidence",
    "inherited",
    "awaits_correction",
)


def public_id(image_sha256: str, question: str) -> str:
    return hashlib.sha256(f"{image_sha256}\n{question}".encode()).hexdigest()


def numbered(ids: Iterable[str]) -> Iterator[str]:
    """Tell apart records that have the same image and question."""
    seen: Counter[str] = Counter()
    for id in ids:
        seen[id] += 1
        yield id if seen[id] == 1 else f"{id}-{seen[id]}"


def exact_sources(summary: Mapping[str, Any]) -> list[str]:
    """The sources that a public release did not coarsen. Early manifests have no `is_public`."""
    return [s["name"] for s in summary["sources"] if s.get("is_public", not s["is_reddit"])]


def public_scheme(scheme: Scheme) -> dict[str, Any]:
    """What it takes to read the labels. Guidelines may quote real posts as examples."""
    return _only(scheme.as_dict(), SCHEME_FIELDS)


def published(
    line: Line, scheme: Scheme, scale: str, public_sources: Container[str], include_ids: bool
) -> Line:
    """What the public may see of an internal line that already has its public id and group."""
    datapoint = line["datapoint"]
    coarsen = datapoint["source"] not in public_sources
    entries = {
        name: paper_entry(name, _label(scheme[name], entry, coarsen), scale=scale, scheme=scheme)
        for name, entry in entries_of(line, scheme).items()
    }
    return {
        **_only(line, RECORD_FIELDS),
        **label_keys(entries, scheme, line.get("unassessed", ())),
        "utility_gh": _only(line["utility_gh"], UTILITY_FIELDS),
        "datapoint": {"image_id": line["id"], "image_url": ""}
        | _only(datapoint, DATAPOINT_FIELDS + (ID_FIELDS if include_ids else ())),
    }


def _label(attribute: Attribute, entry: Mapping[str, Any], coarsen: bool) -> dict[str, Any]:
    label = _only(entry, LABEL_FIELDS)
    value = str(entry.get("value", entry["estimate"])) if is_target(entry) else ""
    if value and (coarsen or attribute.is_always_coarsened):
        value = attribute.public_value(value, entry)
    if not value:
        return label | {"state": UNCERTAIN}
    return label | {"state": CONCRETE, "value": value} | _only(entry, ("country",))


def _only(values: Mapping[str, Any], fields: tuple[str, ...]) -> dict[str, Any]:
    return {field: values[field] for field in fields if field in values}
