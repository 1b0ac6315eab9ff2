"""From the stored replies to one question, decide: accept, give up, or ask again.

Nothing else is remembered between calls, so a run that was killed decides the same way.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings

from annotations.llm.boxes import Size
from annotations.llm.json_replies import Unreadable, read_labels, read_utility
from annotations.models import Proposal
from annotations.rules import Context
from modeling.chat.completions import Completion

HIGHER_CAP = 4
_STILL_CUT_OFF = "The model's reply was cut off, also with a higher cap on its length."


@dataclass(frozen=True)
class Outcome:
    """A proposal's content, or why there is none."""

    content: dict[str, Any] | None = None
    failure: str = ""
    raw_reply: str = ""


@dataclass(frozen=True)
class NextCall:
    max_tokens: int
    # What was wrong with the last reply, if this is another try.
    complaint: str = ""
    # Asked in place of the prompt and its JSON.
    short_question: str = ""


def decide(
    agent: str, replies: Sequence[Completion], context: Context, size: Size | None = None
) -> Outcome | NextCall:
    cut_off = sum(reply.is_cut_off for reply in replies)
    max_tokens = settings.LLM_MAX_TOKENS * (HIGHER_CAP if cut_off else 1)
    if not replies or (replies[-1].is_cut_off and cut_off == 1):
        return NextCall(max_tokens)
    last = replies[-1]
    if failure := _STILL_CUT_OFF if last.is_cut_off else final_failure(last):
        return Outcome(failure=failure, raw_reply=last.text or last.refusal)
    try:
        is_utility = agent == Proposal.Agent.UTILITY
        content = read_utility(last.text) if is_utility else read_labels(last.text, context, size)
    except Unreadable as problem:
        if len(replies) - cut_off < settings.LLM_TRIES:
            return NextCall(max_tokens, str(problem))
        failure = f"The model's reply could not be read. {problem}"
        return Outcome(failure=failure, raw_reply=last.text)
    return Outcome(content, raw_reply=last.text)


def final_failure(reply: Completion) -> str:
    if reply.refusal:
        return f"The model refused: {reply.refusal}"
    if reply.is_filtered:
        return "The endpoint's content filter stopped the reply."
    return "" if reply.text.strip() else "The model's reply was empty."
