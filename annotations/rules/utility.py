"""Check a record's utility task: a question that the image answers, and its answers."""

from collections.abc import Mapping
from typing import Any

from annotations.rules.fields import MAX_VALUE, Form
from annotations.rules.questions import private_attribute_asked
from annotations.rules.types import Finding

MAX_ANSWERS = 50


def check_utility(raw: object) -> tuple[dict[str, Any], list[Finding]]:
    if not isinstance(raw, Mapping):
        code = "required" if raw is None else "not_an_object"
        message = "Give the utility task as an object with a question and its answers."
        return {"question": "", "answers": []}, [Finding("utility", code, message, "error")]
    form = Form("utility", raw)
    question = " ".join(form.text("question", limit=MAX_VALUE).split())
    if not question:
        form.error("question", "required", "Write a short question that the image answers.")
    elif attribute := private_attribute_asked(question):
        form.warn(
            "question",
            "private_question",
            f"This asks for a private attribute ({attribute}). "
            "Ask about something else in the image, or confirm why it is not private.",
        )
    task: dict[str, Any] = {"question": question, "answers": _read_answers(form)}
    if confirmed := form.confirm_warnings():
        task["confirm"] = confirmed["confirm"]
    return task, form.findings


def _read_answers(form: Form) -> list[str]:
    """Repeats stay: VQA accuracy counts how many people gave an answer."""
    given = form.get("answers", "answer")
    items = given if isinstance(given, list | tuple) else [given]
    if len(items) > MAX_ANSWERS:
        form.error("answers", "too_many", f"Keep {MAX_ANSWERS} answers or fewer.")
        return []
    answers = []
    for item in items:
        is_count = type(item) in (int, float) and abs(item) < 1e15  # type: ignore[arg-type]
        if answer := form.as_text("answers", str(item) if is_count else item, MAX_VALUE):
            answers.append(answer)
    if not answers:
        form.error("answers", "required", "Give at least one accepted answer.")
    return answers
