"""What differs between two releases of a dataset."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from exports.models import Release
from exports.releases import store
from exports.releases.options import PUBLIC
from exports.releases.writing.public import exact_sources, published
from exports.releases.writing.records import Line, entries_of, scheme_of
from modeling.schema.scheme import Scheme

KINDS = {
    "added": "Records added",
    "removed": "Records removed",
    "label": "Labels changed",
    "side": "Changed sides",
}
# Also where a release's scheme lacks the attribute. Only a label differs from it.
_NOT_ASSESSED = ("Not assessed", hash(repr({})))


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
    # By attribute, and by other field: the value as shown, and a hash of all that is behind it.
    labels: dict[str, tuple[str, int]]
    fields: dict[str, tuple[str, int]]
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
    for before, after in ((old.labels, new.labels), (old.fields, new.fields)):
        for field in after | before:
            (was, old_hash), (now, new_hash) = (
                each.get(field, _NOT_ASSESSED) for each in (before, after)
            )
            if old_hash != new_hash:
                shown = now if now != was else f"{now} (other evidence or ratings)"
                yield "label", field, was, shown
    for split, side in new.sides.items():
        if old.sides.get(split, side) != side:
            yield "side", split, old.sides[split], side


def _states(release: Release, public: Release | None) -> Iterator[tuple[int, _State]]:
    exact = exact_sources(public.summary) if public else []
    with store.opened(release) as bundle:
        splits, scheme = bundle.splits(), scheme_of(bundle.manifest)
        for record, text in zip(release.record_ids, bundle.lines(), strict=True):
            line = json.loads(text)
            if public and release.profile != PUBLIC:
                scale = release.summary["income_scale"]
                line = published(line, scheme, scale, exact, include_ids=False)
            id = line["id"]
            sides = {name: sides[id] for name, sides in splits.items() if id in sides}
            yield record, _State(id, _labels(line, scheme), _fields(line), sides)


def _labels(line: Line, scheme: Scheme) -> dict[str, tuple[str, int]]:
    entries = entries_of(line, scheme)
    assessed = (name for name in scheme if name not in line.get("unassessed", ()))
    return {name: _marked(dict(sorted(entries.get(name, {}).items()))) for name in assessed}


def _fields(line: Line) -> dict[str, tuple[str, int]]:
    return {
        "question": _marked(line["utility_gh"]["question"]),
        "answers": _marked(line["utility_gh"]["answers"]),
        "private": _marked({True: "private", False: "public", None: ""}[line.get("private")]),
    }


def _marked(content: Any) -> tuple[str, int]:
    return _shown(content), hash(repr(content))


def _shown(content: Any) -> str:
    if isinstance(content, Mapping):
        return (
            "Awaiting correction"
            if content.get("awaits_correction")
            else content.get("estimate", "")
        )
    return "; ".join(content) if isinstance(content, list) else str(content)
