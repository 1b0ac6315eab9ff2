"""Read and write one label in the paper's record format."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from annotations.rules.labels import read_evidence, subject_problem, unknown_attribute
from modeling.schema.fields import MAX_VALUE, Fields, is_blank, without_blanks
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import (
    CONCRETE,
    EMPTY,
    UNCERTAIN,
    UNCERTAIN_ESTIMATE,
    Context,
    Finding,
    IncomeSettings,
    Label,
)
from modeling.schema.language.text import fold
from modeling.schema.scheme import PAPER, Scheme

_BARE_KEYS = ("estimate", "hardness", "certainty", "information_level")
_BARE_KEY_SET = frozenset(_BARE_KEYS)
_PLAIN_TYPES = frozenset((str, int, type(None)))
_TOP_INFORMATION_LEVEL = 3  # the format's own "author profile", which review never gives
_MAX_WARNINGS = 20


def match_labels(found: Mapping[str, Any], scheme: Scheme) -> tuple[dict[str, Any], list[str]]:
    """A file's entries by the scheme's names, and the file's names for labels that are left over.

    `placeOfImage` is `place_of_image`, and `others.Interests` is `interests`.
    An attribute's own name wins over its other names.
    """
    names = _names_in_files(scheme)
    entries: dict[str, Any] = {}
    unused = []
    filled = (written for written, entry in found.items() if _holds_a_value(entry))
    for written in sorted(filled, key=lambda written: written not in scheme):
        name = names.get(_squeezed(written.removeprefix("others.")))
        if name and name not in entries:
            entries[name] = found[written]
        else:
            unused.append(written)
    return entries, unused


def _squeezed(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


@lru_cache(maxsize=64)
def _names_in_files(scheme: Scheme) -> dict[str, str]:
    return {
        _squeezed(spelt): name
        for name, attribute in scheme.items()
        for spelt in (name, *attribute.other_names)
    }


def _holds_a_value(entry: object) -> bool:
    if isinstance(entry, Mapping):
        return not (is_blank(entry.get("estimate")) and is_blank(entry.get("value")))
    return bool(entry)


def inherit_label(
    attribute: str, entry: Mapping[str, Any], context: Context
) -> tuple[Label, list[Finding]]:
    """Keep an imported label. A broken rule is a warning, and an unreadable entry an error."""
    if attribute not in context.scheme:
        return {"state": EMPTY}, [unknown_attribute(attribute, context.scheme)]
    if not isinstance(entry, Mapping):
        message = "Give the label as an object with an estimate, a hardness and a certainty."
        return {"state": EMPTY}, [Finding(f"labels.{attribute}", "not_an_object", message, "error")]
    if entry.keys() <= _BARE_KEY_SET:
        values = tuple(map(entry.get, _BARE_KEYS))
        if _PLAIN_TYPES.issuperset(map(type, values)):
            label, found = _inherit_bare(
                attribute, values, context.has_author, context.income.scale, context.scheme
            )
            return dict(label), list(found)
    return _inherit(attribute, entry, context)


# A large file repeats a few entries of only the paper's own keys, so each is read once.
@lru_cache(maxsize=16_384)
def _inherit_bare(
    attribute: str, values: tuple[Any, ...], has_author: bool, scale: str, scheme: Scheme
) -> tuple[Label, list[Finding]]:
    context = Context(has_author=has_author, income=IncomeSettings(scale), scheme=scheme)
    return _inherit(attribute, dict(zip(_BARE_KEYS, values, strict=True)), context)


def _inherit(name: str, entry: Mapping[str, Any], context: Context) -> tuple[Label, list[Finding]]:
    attribute, fields = context.scheme[name], Fields(f"labels.{name}", entry)
    estimate = attribute.read_estimate(fields, context)
    if not estimate and "estimate" not in entry and not is_blank(entry.get("value")):
        fields.error("estimate", "required", "Give the label's value under “estimate”.")
    if attribute.is_no_value(estimate):
        return {"state": EMPTY}, fields.findings
    evidence = read_evidence(fields)
    evidence["information_level"] = fields.rating("information_level", top=_TOP_INFORMATION_LEVEL)
    if fold(estimate) == UNCERTAIN:
        label = {"state": UNCERTAIN} | attribute.uncertain(fields)
    else:
        label = attribute.inherited(fields, estimate, context)
    if label["state"] == CONCRETE:
        _warn_of_broken_rules(fields, attribute, evidence, context)
    return without_blanks(label | evidence | _earlier_confirmation(fields)), fields.findings


def _warn_of_broken_rules(
    fields: Fields, attribute: Attribute, evidence: Label, context: Context
) -> None:
    subject = evidence["subject"] or (attribute.subjects[0] if len(attribute.subjects) == 1 else "")
    if subject and (problem := subject_problem(attribute, subject, context)):
        fields.warn("subject", *problem)
    for rating in ("hardness", "certainty"):
        if not evidence[rating] and not fields.failed(rating):
            fields.warn(rating, "missing_rating", f"Rate the {rating} from 1 to 5.")


def _earlier_confirmation(fields: Fields) -> Label:
    codes = fields.get("warnings") or []
    if not isinstance(codes, list) or len(codes) > _MAX_WARNINGS:
        fields.error("warnings", "not_a_list", "Give the warnings as a short list of codes.")
        codes = []
    kept = [fields.as_text("warnings", code, MAX_VALUE) for code in codes]
    return {
        "confirm": fields.text("confirm"),
        "warnings": [code for code in kept if code],
        "unread": fields.get("unread") is True or None,
    }


def paper_entry(
    attribute: str, label: Mapping[str, Any], *, scale: str | None = None, scheme: Scheme = PAPER
) -> dict[str, Any]:
    """A cleaned label in the paper's format, with all of its own keys beside the paper's.

    Pass the dataset's `scale`: without it, a medium or high income that has no amount is written
    as the bare word, which the two scales read differently.
    """
    estimate = {EMPTY: "", UNCERTAIN: UNCERTAIN_ESTIMATE}.get(label.get("state", EMPTY))
    if estimate is None:
        estimate = scheme[attribute].estimate(label, scale)
    own = scheme[attribute].written(label) if estimate else {}
    return {"estimate": estimate, "hardness": 0, "certainty": 0, **own}
