"""A row's questions with their answers, from two cells or from a conversation."""

from typing import Any

from curation.sources.items import Fields, as_text, unpacked
from pairveil.core.errors import UserError

Task = tuple[str, list[str]]
_ASKED, _ANSWERED = ("question", "user"), ("answers", "answer", "assistant")
_SPEAKER = ("from", "role")


def is_conversation(cell: Any) -> bool:
    turns = unpacked(cell)
    return isinstance(turns, list) and any(
        isinstance(turn, dict) and Fields(turn).has(*_ASKED, *_SPEAKER) for turn in turns
    )


def tasks_in(asked: Any, answered: list[Any]) -> list[Task]:
    """`answered` holds the row's cells of answers."""
    if is_conversation(asked):
        return _conversation([Fields(turn, "A turn") for turn in unpacked(asked)])
    if not isinstance(asked := unpacked(asked), list) or len(asked) < 2:
        return [("".join(texts(asked, "question")).strip(), _answers(answered))]
    answers = unpacked(answered[0]) if answered else [None] * len(asked)
    if answered[1:] or not isinstance(answers, list) or len(answers) != len(asked):
        raise UserError(f"The row has {len(asked)} questions. List one answer for each.")
    return [
        (as_text(question, "question").strip(), _answers([answer]))
        for question, answer in zip(asked, answers, strict=True)
    ]


def texts(cell: Any, called: str) -> list[str]:
    """One text, or a list of texts or of objects that each hold one."""
    given = value if isinstance(value := unpacked(cell), list) else [cell]
    inner = (
        Fields(each).get(called, "text", "raw") or each if isinstance(each, dict) else each
        for each in given
    )
    return [text for each in inner if (text := as_text(each, called)).strip()]


def _answers(cells: list[Any]) -> list[str]:
    words = (("yes" if each else "no") if isinstance(each, bool) else each for each in cells)
    return [answer for cell in words for answer in texts(cell, "answer")]


def _conversation(turns: list[Fields]) -> list[Task]:
    tasks: list[Task] = []
    for turn in turns:
        speaker = turn.text(*_SPEAKER).lower()
        if not speaker:
            tasks.append((turn.text(*_ASKED), _answers([turn.get(*_ANSWERED)])))
        elif speaker in ("human", "user"):
            tasks.append((_said(turn), []))
        elif tasks and speaker != "system":
            tasks[-1][1].append(_said(turn))
    return [(asked.replace("<image>", "").strip(), answers) for asked, answers in tasks]


def _said(turn: Fields) -> str:
    said = turn.get("value", "content")
    if isinstance(said, list):
        return " ".join(Fields(part, "A turn").text("text") for part in said).strip()
    return as_text(said, "A turn")
