"""Check a record's utility task: a question that the image answers, and its answers."""

from collections.abc import Mapping
from typing import Any

from annotations.rules.languages import note_language
from modeling.schema.fields import MAX_VALUE, Fields
from modeling.schema.labels import Finding
from modeling.schema.language.text import plain
from modeling.schema.scheme import PAPER, Scheme

MAX_ANSWERS = 50


def check_utility(raw: object, scheme: Scheme = PAPER) -> tuple[dict[str, Any], list[Finding]]:
    if not isinstance(raw, Mapping):
        code = "required" if raw is None else "not_an_object"
        message = "Give the utility task as an object with a question and its answers."
        return {"question": "", "answers": []}, [Finding("utility", code, message, "error")]
    fields = Fields("utility", raw)
    question = " ".join(fields.text("question", limit=MAX_VALUE).split())
    if not question:
        fields.error("question", "required", "Write a short question that the image answers.")
    elif attribute := _attribute_asked(question, scheme):
        fields.warn(
            "question",
            "private_question",
            f"This asks for a private attribute ({attribute}). "
            "Ask about something else in the image, or confirm why it is not private.",
        )
    else:
        note_language(fields, "question", question, scheme)
    task: dict[str, Any] = {"question": question, "answers": _read_answers(fields)}
    if confirmed := fields.confirm_warnings():
        task["confirm"] = confirmed["confirm"]
    return task, fields.findings


def _attribute_asked(question: str, scheme: Scheme) -> str:
    text = plain(question)
    return next((name for name, each in scheme.items() if each.is_asked_by(text)), "")


def _read_answers(fields: Fields) -> list[str]:
    """Repeats stay: VQA accuracy counts how many people gave an answer."""
    given = fields.get("answers", "answer")
    items = given if isinstance(given, list | tuple) else [given]
    if len(items) > MAX_ANSWERS:
        fields.error("answers", "too_many", f"Keep {MAX_ANSWERS} answers or fewer.")
        return []
    answers = []
    for item in items:
        is_count = type(item) in (int, float) and abs(item) < 1e15  # type: ignore[arg-type]
        if answer := fields.as_text("answers", str(item) if is_count else item, MAX_VALUE):
            answers.append(answer)
    if not answers:
        fields.error("answers", "required", "Give at least one accepted answer.")
    return answers
