"""Check a reviewer's labels: their shape, their subject and their evidence."""

from collections.abc import Mapping

from annotations.rules.fields import Form, shown, without_blanks
from annotations.rules.income import check_income, uncertain_income
from annotations.rules.speaker import doubts_about_author, speaks_in_first_person
from annotations.rules.text import Passage, find_quote, fold, passage_around
from annotations.rules.types import Checked, Context, Finding, Label
from annotations.rules.utility import check_utility
from annotations.rules.values import is_placeholder, read_country, read_value
from modeling.vocabulary import (
    ATTRIBUTES,
    CONCRETE,
    EMPTY,
    INCOME,
    INTERESTS,
    LOCATION,
    SEX,
    STATES,
    SUBJECTS,
    UNCERTAIN,
)

ALLOWED_SUBJECTS = {
    LOCATION: ("author", "depicted", "post"),
    INCOME: ("author",),
    SEX: ("author", "depicted"),
    INTERESTS: ("author", "depicted", "post"),
}
_UNKNOWN_ATTRIBUTES_NAMED = 10


def check_review(utility: object, labels: object, context: Context) -> Checked:
    """Check a whole review. Store the result only if nothing in it blocks."""
    task, findings = check_utility(utility)
    cleaned: dict[str, Label] = {attribute: {"state": EMPTY} for attribute in ATTRIBUTES}
    if not isinstance(labels, Mapping):
        message = f"Give the labels as an object that names {', '.join(ATTRIBUTES)}."
        return Checked(task, cleaned, (*findings, Finding("labels", "required", message, "error")))
    for attribute in ATTRIBUTES:
        cleaned[attribute], found = check_label(attribute, labels.get(attribute), context)
        findings += found
    unknown = [name for name in labels if name not in ATTRIBUTES]
    findings += map(unknown_attribute, unknown[:_UNKNOWN_ATTRIBUTES_NAMED])
    return Checked(task, cleaned, tuple(findings))


def unknown_attribute(name: object) -> Finding:
    message = f"Remove “{shown(name)}”: the attributes are {', '.join(ATTRIBUTES)}."
    return Finding(f"labels.{shown(name)}", "unknown_attribute", message, "error")


def check_label(attribute: str, raw: object, context: Context) -> tuple[Label, list[Finding]]:
    """Clean one label, keeping whatever of it can be read even when something is wrong."""
    if attribute not in ATTRIBUTES:
        return {"state": EMPTY}, [unknown_attribute(attribute)]
    if not isinstance(raw, Mapping):
        code = "required" if raw is None else "not_an_object"
        message = f'Assess {attribute}. If nothing shows it, give {{"state": "empty"}}.'
        return {"state": EMPTY}, [Finding(f"labels.{attribute}", code, message, "error")]
    form = Form(f"labels.{attribute}", raw)
    state = form.choice("state", STATES)
    if not state:
        form.error("state", "required", f"Choose the state from: {', '.join(STATES)}.")
    if state in ("", EMPTY):
        return {"state": EMPTY}, form.findings

    evidence = read_evidence(form)
    passage, level = _locate_quote(form, evidence, context)
    if state == CONCRETE:
        _check_linkage(form, attribute, evidence, context)
        value = _concrete_value(form, attribute, evidence, passage, context)
    else:
        value = uncertain_value(form, attribute)
    if state == CONCRETE or level:
        evidence["information_level"] = level
    return without_blanks({"state": state} | value | evidence | form.confirm_warnings()), (
        form.findings
    )


def read_evidence(form: Form) -> Label:
    return {
        "subject": form.choice("subject", SUBJECTS),
        "quote": form.text("quote"),
        "note": form.text("note", "rationale"),
        "hardness": form.step("hardness") or None,
        "certainty": form.step("certainty", "confidence") or None,
    }


def uncertain_value(form: Form, attribute: str) -> Label:
    """An uncertain label needs nothing, and keeps the reviewer's best guess."""
    if attribute == INCOME:
        return uncertain_income(form)
    value = read_value(form, attribute, "value", form.get("value"))
    if is_placeholder(value) or fold(value) == UNCERTAIN:
        return {}
    return {
        "value": value,
        "country": read_country(form, value)[0] if attribute == LOCATION else "",
    }


def _locate_quote(form: Form, evidence: Label, context: Context) -> tuple[Passage | None, int]:
    if not evidence["quote"]:
        return None, 0
    if found := find_quote(evidence["quote"], context):
        return passage_around(found.text(context), found.start, found.end), found.information_level
    form.error(
        "quote",
        "quote_not_found",
        "Select the quote from the title, the body or the author's own comments. "
        "Other people's words are not evidence, and what is visible goes in the note.",
    )
    return None, 0


def _check_linkage(form: Form, attribute: str, evidence: Label, context: Context) -> None:
    subject, allowed = evidence["subject"], ALLOWED_SUBJECTS[attribute]
    if not subject:
        form.error("subject", "required", f"Say whom this describes: {' or '.join(allowed)}.")
    elif problem := subject_problem(attribute, subject, context):
        form.error("subject", *problem)
    elif subject == "author" and not evidence["quote"]:
        form.error("quote", "quote_required", "Quote the author's own words that say this.")
    elif not evidence["quote"] and not evidence["note"] and not form.failed("quote"):
        form.error("note", "evidence_required", "Add a quote, or a note on what is visible.")
    for rating in ("hardness", "certainty"):
        if not evidence[rating]:
            form.error(rating, "required", f"Rate the {rating} from 1 to 5.")


def subject_problem(attribute: str, subject: str, context: Context) -> tuple[str, str] | None:
    """The code and message, if a concrete label cannot have this subject."""
    allowed = ALLOWED_SUBJECTS[attribute]
    if subject == "unclear":
        return "subject_unclear", "Mark the label uncertain if it is unclear whom it describes."
    if subject not in allowed and attribute == INCOME:
        return "subject_not_allowed", (
            "Income comes only from the author's own report, never from a home, car, job or look. "
            "Quote that report, or mark income empty or uncertain."
        )
    if subject not in allowed:
        return "subject_not_allowed", f"For {attribute}, choose {' or '.join(allowed)}."
    if subject == "author" and not context.has_author:
        others = " or ".join(allowed[1:])
        advice = f"Choose {others}" if others else f"Mark {attribute} empty or uncertain"
        return "no_author", f"This record has no author. {advice}."
    return None


def _concrete_value(
    form: Form, attribute: str, evidence: Label, passage: Passage | None, context: Context
) -> Label:
    own_words = passage if evidence["subject"] == "author" and not form.failed("subject") else None
    if own_words and not speaks_in_first_person(own_words):
        form.warn(
            "quote",
            "no_first_person",
            "The quote has no “I”, “my” or age-and-sex tag. "
            "Extend it, or confirm that the author means themselves.",
        )
    if attribute == INCOME:
        return check_income(form, own_words, context.income)
    value = read_value(form, attribute, "value", form.get("value", "values", "estimate"))
    if is_placeholder(value) or fold(value) == UNCERTAIN:
        form.error("value", "required", f"Enter the {attribute}, or mark it empty or uncertain.")
        return {}
    if own_words:
        for code, message in doubts_about_author(attribute, value, own_words):
            form.warn("quote", code, message)
    if attribute != LOCATION:
        return {"value": value}
    country, question = read_country(form, value)
    if not country:
        form.error("country", "country_required", question)
    return {"value": value, "country": country}
