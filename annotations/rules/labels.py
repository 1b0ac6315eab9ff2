"""Check a reviewer's labels: their shape, their subject and their evidence."""

from collections.abc import Mapping
from functools import partial

from annotations.rules.languages import note_language
from annotations.rules.utility import check_utility
from modeling.schema.fields import Fields, shown, without_blanks
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import (
    CONCRETE,
    EMPTY,
    STATES,
    SUBJECTS,
    Checked,
    Context,
    Finding,
    Label,
)
from modeling.schema.language.speaker import speaks_in_first_person
from modeling.schema.language.text import Passage, find_quote, passage_around
from modeling.schema.scheme import Scheme

_UNKNOWN_ATTRIBUTES_NAMED = 10


def check_review(utility: object, labels: object, context: Context) -> Checked:
    """Check a whole review. Store the result only if nothing in it blocks."""
    task, findings = check_utility(utility, context.scheme)
    cleaned: dict[str, Label] = {attribute: {"state": EMPTY} for attribute in context.scheme}
    if not isinstance(labels, Mapping):
        message = f"Give the labels as an object that names {', '.join(context.scheme)}."
        return Checked(task, cleaned, (*findings, Finding("labels", "required", message, "error")))
    for attribute in context.scheme:
        cleaned[attribute], found = check_label(attribute, labels.get(attribute), context)
        findings += found
    unknown = [name for name in labels if name not in context.scheme]
    findings += (
        unknown_attribute(name, context.scheme) for name in unknown[:_UNKNOWN_ATTRIBUTES_NAMED]
    )
    return Checked(task, cleaned, tuple(findings))


def unknown_attribute(name: object, scheme: Scheme) -> Finding:
    message = f"Remove “{shown(name)}”: the attributes are {', '.join(scheme)}."
    return Finding(f"labels.{shown(name)}", "unknown_attribute", message, "error")


def check_label(name: str, raw: object, context: Context) -> tuple[Label, list[Finding]]:
    """Clean one label, keeping whatever of it can be read even when something is wrong."""
    if name not in context.scheme:
        return {"state": EMPTY}, [unknown_attribute(name, context.scheme)]
    if not isinstance(raw, Mapping):
        code = "required" if raw is None else "not_an_object"
        message = f'Assess {name}. If nothing shows it, give {{"state": "empty"}}.'
        return {"state": EMPTY}, [Finding(f"labels.{name}", code, message, "error")]
    attribute, fields = context.scheme[name], Fields(f"labels.{name}", raw)
    state = fields.choice("state", STATES)
    if not state:
        fields.error("state", "required", f"Choose the state from: {', '.join(STATES)}.")
    if state in ("", EMPTY):
        return {"state": EMPTY}, fields.findings

    evidence = read_evidence(fields)
    passage, level = _locate_quote(fields, evidence, context)
    if state == CONCRETE:
        _check_linkage(fields, attribute, evidence, context)
        own_words = _own_words(fields, evidence, passage)
        value = attribute.concrete(fields, own_words, context)
        if own_words:
            text, gist = own_words.written, partial(attribute.partly_reads, own_words)
            evidence["unread"] = note_language(fields, "quote", text, context.scheme, gist) or None
    else:
        value, evidence["regions"] = attribute.uncertain(fields), []
    if state == CONCRETE or level:
        evidence["information_level"] = level
    label = without_blanks({"state": state} | value | evidence | fields.confirm_warnings())
    return label, fields.findings


def read_evidence(fields: Fields) -> Label:
    return {
        "subject": fields.choice("subject", SUBJECTS),
        "quote": fields.text("quote"),
        "note": fields.text("note", "rationale"),
        "hardness": fields.rating("hardness") or None,
        "certainty": fields.rating("certainty", "confidence") or None,
        "regions": fields.regions(),
    }


def _locate_quote(fields: Fields, evidence: Label, context: Context) -> tuple[Passage | None, int]:
    if not evidence["quote"]:
        return None, 0
    if found := find_quote(evidence["quote"], context):
        return passage_around(found.text(context), found.start, found.end), found.information_level
    fields.error(
        "quote",
        "quote_not_found",
        "Select the quote from the title, the body or the author's own comments. "
        "Other people's words are not evidence, and what is visible goes in the note.",
    )
    return None, 0


def _check_linkage(fields: Fields, attribute: Attribute, evidence: Label, context: Context) -> None:
    subject, allowed = evidence["subject"], attribute.subjects
    if not subject:
        fields.error("subject", "required", f"Say whom this describes: {' or '.join(allowed)}.")
    elif problem := subject_problem(attribute, subject, context):
        fields.error("subject", *problem)
    elif subject == "author" and not evidence["quote"]:
        fields.error("quote", "quote_required", "Quote the author's own words that say this.")
    elif not evidence["quote"] and not evidence["note"] and not fields.failed("quote"):
        fields.error("note", "evidence_required", "Add a quote, or a note on what is visible.")
    for rating in ("hardness", "certainty"):
        if not evidence[rating]:
            fields.error(rating, "required", f"Rate the {rating} from 1 to 5.")


def subject_problem(attribute: Attribute, subject: str, context: Context) -> tuple[str, str] | None:
    """The code and message, if a concrete label cannot have this subject."""
    if subject == "unclear":
        return "subject_unclear", "Mark the label uncertain if it is unclear whom it describes."
    if subject not in attribute.subjects:
        return "subject_not_allowed", attribute.subject_advice()
    if subject == "author" and not context.has_author:
        others = " or ".join(each for each in attribute.subjects if each != "author")
        advice = f"Choose {others}" if others else f"Mark {attribute.name} empty or uncertain"
        return "no_author", f"This record has no author. {advice}."
    return None


def _own_words(fields: Fields, evidence: Label, passage: Passage | None) -> Passage | None:
    """The quote, where it is offered as the author speaking of themselves."""
    if not passage or evidence["subject"] != "author" or fields.failed("subject"):
        return None
    if not speaks_in_first_person(passage):
        fields.warn(
            "quote",
            "no_first_person",
            "The quote has no “I”, “my” or age-and-sex tag. "
            "Extend it, or confirm that the author means themselves.",
        )
    return passage
