"""From the stored replies to one question, decide: accept, give up, or ask again.

Nothing else is remembered between calls, so a run that was killed decides the same way.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings

from annotations.llm.reading import Unreadable, read_labels, read_utility
from annotations.models import Proposal
from annotations.rules import Context

HIGHER_CAP = 4


@dataclass(frozen=True)
class Completion:
    text: str
    refusal: str
    finish_reason: str
    input_tokens: int | None
    output_tokens: int | None


@dataclass(frozen=True)
class Settled:
    content: dict[str, Any] | None = None
    failure: str = ""
    raw_reply: str = ""


@dataclass(frozen=True)
class Ask:
    cap_factor: int = 1
    complaint: str = ""


def storable(text: str) -> str:
    """PostgreSQL takes no NUL, and UTF-8 no half of a surrogate pair."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def read_completion(body: str) -> Completion:
    """Any part may be missing, or of another type than the API promises."""
    reply = json.loads(body, strict=False)
    choice = _part(dict, reply, "choices", 0)
    content = _part(str, choice, "message", "content") or ""
    for piece in _part(list, choice, "message", "content") or ():
        content += _part(str, piece, "text") or ""
    if parsed := _part(dict, choice, "message", "content"):
        content = json.dumps(parsed, ensure_ascii=False)
    counts = [_part(int, reply, "usage", key) for key in ("prompt_tokens", "completion_tokens")]
    input_tokens, output_tokens = (n if n and 0 < n < 10**9 else None for n in counts)
    return Completion(
        storable(content),
        storable(_part(str, choice, "message", "refusal") or ""),
        _part(str, choice, "finish_reason") or "",
        input_tokens,
        output_tokens,
    )


def _part(kind: type, value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value if isinstance(value, kind) else None


def decide(agent: str, bodies: Sequence[str], context: Context) -> Settled | Ask:
    if not bodies:
        return Ask()
    replies = [read_completion(body) for body in bodies]
    last = replies[-1]
    cut_off = sum(reply.finish_reason == "length" for reply in replies)
    cap_factor = HIGHER_CAP if cut_off else 1
    if last.finish_reason == "length" and cut_off == 1:
        return Ask(cap_factor)
    if failure := _final_failure(last):
        return Settled(failure=failure, raw_reply=last.text or last.refusal)
    try:
        is_utility = agent == Proposal.Agent.UTILITY
        content = read_utility(last.text) if is_utility else read_labels(last.text, context)
    except Unreadable as problem:
        if len(replies) - cut_off < settings.LLM_TRIES:
            return Ask(cap_factor, str(problem))
        failure = f"The model's reply could not be read. {problem}"
        return Settled(failure=failure, raw_reply=last.text)
    return Settled(content, raw_reply=last.text)


def _final_failure(reply: Completion) -> str:
    if reply.refusal:
        return f"The model refused: {reply.refusal}"
    if reply.finish_reason == "content_filter":
        return "The endpoint's content filter stopped the reply."
    if reply.finish_reason == "length":
        return "The model's reply was cut off, also with a higher cap on its length."
    return "" if reply.text.strip() else "The model's reply was empty."
