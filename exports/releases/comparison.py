"""What differs between two releases of a dataset."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from exports.models import Release
from exports.releases import store
from exports.releases.options import PUBLIC
from exports.releases.writing.public import exact_sources, published
from exports.releases.writing.records import Line, entries_of
from modeling.schema.attributes import ATTRIBUTES

KINDS = {
    "added": "Records added",
    "removed": "Records removed",
    "label": "Labels changed",
    "side": "Changed sides",
}
_FIELDS = (*ATTRIBUTES, "question", "answers", "private")


class Difference(NamedTuple):
    kind: str
    record: int
    # Its id in the later release, or in the earlier one if it was removed.
    id: str
    # An attribute, question, answers or private; or for a change of side, the split.
    field: str = ""
    old: str = ""
    new: str = ""


class _State(NamedTuple):
    id: str
    # One for each of _FIELDS: the value as it is shown, and a hash of all that stands behind it.
    values: tuple[str, ...]
    details: tuple[int, ...]
    sides: dict[str, str]


def compare(earlier: Release, later: Release) -> list[Difference]:
    """Across profiles, only what the public one shows is compared."""
    public = next((each for each in (earlier, later) if each.profile == PUBLIC), None)
    before = dict(_states(earlier, public))
    differences: list[Difference] = []
    for record, new in _states(later, public):
        if old := before.pop(record, None):
            differences += (
                Difference(kind, record, new.id, *rest) for kind, *rest in _changes(old, new)
            )
        else:
            differences.append(Difference("added", record, new.id))
    return differences + [Difference("removed", record, old.id) for record, old in before.items()]


def count(differences: list[Difference]) -> dict[str, int]:
    """A record that changed sides in several splits counts once."""
    counts = {kind: sum(each.kind == kind for each in differences) for kind in KINDS}
    return counts | {"side": len({each.record for each in differences if each.kind == "side"})}


def _changes(old: _State, new: _State) -> Iterator[tuple[str, str, str, str]]:
    for number, field in enumerate(_FIELDS):
        was, now = old.values[number], new.values[number]
        if old.details[number] != new.details[number]:
            yield "label", field, was, now if now != was else f"{now} (other evidence or ratings)"
    for split, side in new.sides.items():
        if old.sides.get(split, side) != side:
            yield "side", split, old.sides[split], side


def _states(release: Release, public: Release | None) -> Iterator[tuple[int, _State]]:
    exact = exact_sources(public.summary) if public else []
    with store.opened(release) as bundle:
        splits = bundle.splits()
        for record, text in zip(release.record_ids, bundle.lines(), strict=True):
            line = json.loads(text)
            if public and release.profile != PUBLIC:
                line = published(line, release.summary["income_scale"], exact, include_ids=False)
            id, content = line["id"], _content(line)
            yield (
                record,
                _State(
                    id,
                    tuple(map(_shown, content)),
                    tuple(hash(repr(each)) for each in content),
                    {name: sides[id] for name, sides in splits.items() if id in sides},
                ),
            )


def _content(line: Line) -> list[Any]:
    entries, utility = entries_of(line), line["utility_gh"]
    return [
        *(dict(sorted(entries.get(attribute, {}).items())) for attribute in ATTRIBUTES),
        utility["question"],
        utility["answers"],
        {True: "private", False: "public", None: ""}[line.get("private")],
    ]


def _shown(content: Any) -> str:
    if isinstance(content, Mapping):
        return (
            "Awaiting correction"
            if content.get("awaits_correction")
            else content.get("estimate", "")
        )
    return "; ".join(content) if isinstance(content, list) else str(content)
