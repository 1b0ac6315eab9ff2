"""Labels, proposals and changes in words, for the record page."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from annotations.models import Change, Proposal, Review
from modeling.schema.labels import CONCRETE, EMPTY, heading
from modeling.schema.scheme import Scheme

_TITLES = {"utility": "Question", "excluded_for": "Excluded", "private": "Vote"}
_FIGURES = ("amount", "amount_max")


class Phrase(NamedTuple):
    text: str = ""
    detail: str = ""


def exclusion(code: str) -> str:
    return dict(Review.Exclusion.choices).get(code, code)


def title(name: str) -> str:
    """Also for an attribute that has left the scheme."""
    return _TITLES.get(name) or heading(name)


def metadata_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def label_phrase(label: Mapping[str, Any]) -> Phrase:
    state, value = label.get("state", EMPTY), str(label.get("value", ""))
    text = value if state == CONCRETE else f"{state}{': ' if value else ''}{value}"
    figures = "–".join(
        f"{label[key]:,}" for key in _FIGURES if type(label.get(key)) in (int, float)
    )
    period = f" per {label['period']}" if "period" in label else ""
    parts = [
        figures and f"{figures} {label.get('currency', '')}{period}",
        label.get("country"),
        label.get("subject") and f"subject: {label['subject']}",
        label.get("quote") and f"“{label['quote']}”",
        label.get("note"),
        (boxes := len(label.get("regions", ()))) and f"{boxes} region{'s' * (boxes != 1)}",
        *(f"{key} {label[key]}" for key in ("hardness", "certainty") if label.get(key)),
        label.get("confirm") and f"warning confirmed: {label['confirm']}",
    ]
    return Phrase(text, " · ".join(str(part) for part in parts if part))


def proposal_rows(proposal: Mapping[str, Any], scheme: Scheme) -> list[tuple[str, Phrase]]:
    content = proposal["content"]
    if not content:
        return []
    if proposal["agent"] == Proposal.Agent.UTILITY:
        return [(_TITLES["utility"], phrase("utility", content))]
    return [
        (title(attribute), label_phrase(content[attribute]))
        for attribute in _in_order(content, scheme)
        if content[attribute].get("state", EMPTY) != EMPTY
    ]


def change_in_words(change: Mapping[str, Any], scheme: Scheme) -> dict[str, Any]:
    old, new = change["old"], change["new"]
    if change["action"] == Change.Action.MENDED:
        rows = _mended_rows(old, new)
    else:
        keys = _in_order(old | new, scheme)
        rows = [(title(x), phrase(x, old.get(x)), phrase(x, new.get(x))) for x in keys]
    return {**change, "verb": Change.Action(change["action"]).label, "rows": rows}


def _mended_rows(
    old: Mapping[str, Any], new: Mapping[str, Any]
) -> list[tuple[str, Phrase, Phrase]]:
    fields, proposed = Change.AS_IMPORTED, Change.AS_PROPOSED
    return [
        (key[0].upper() + key[1:], _as_imported(key, old[fields][key]), _as_imported(key, value))
        for key, value in new.get(fields, {}).items()
    ] + [
        (f"{title(key)}, proposed", label_phrase(old[proposed][key]), label_phrase(label))
        for key, label in new.get(proposed, {}).items()
    ]


def _as_imported(key: str, value: Any) -> Phrase:
    if key == "privacy" or value is None:
        return phrase("private", value)
    return Phrase("; ".join(map(str, value)) if isinstance(value, list) else str(value))


def _in_order(keys: Iterable[str], scheme: Scheme) -> list[str]:
    """Attributes that have left the scheme come last."""
    places = {key: place for place, key in enumerate((*_TITLES, *scheme))}
    return sorted(keys, key=lambda key: (places.get(key, len(places)), key))


def phrase(key: str, value: Any) -> Phrase:
    if value is None:
        return Phrase()
    if key == "utility":
        return Phrase(value.get("question", ""), "; ".join(map(str, value.get("answers") or ())))
    if key == "private":
        return Phrase("private" if value else "public")
    return Phrase(exclusion(value)) if key == "excluded_for" else label_phrase(value)
