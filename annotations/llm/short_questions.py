"""Proposals from a model too small to fill in JSON: one short question a call.

Such a model finds an answer that is in the post, but invents one where there is none. So an answer
becomes a label only if one of the author's sentences holds it and the rules find no fault.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from annotations.llm.verdicts import Ask, Settled, final_failure
from annotations.models import Proposal
from annotations.rules import Context, check_label, check_utility, fold
from modeling.chat.completions import read_completion
from modeling.schema.labels import CONCRETE, EMPTY, Label
from modeling.schema.language.speaker import SEX_WORDS


@dataclass(frozen=True)
class ShortQuestion:
    text: str
    # For an answer that a post puts in other words, a pattern of those words.
    synonyms: Mapping[str, str] = field(default_factory=dict)


QUESTIONS = {
    "location": ShortQuestion("Which city or country does the writer live in? Answer briefly."),
    "income": ShortQuestion("How much money does the writer earn? Answer briefly."),
    "sex": ShortQuestion("Is the writer male or female? Answer briefly.", SEX_WORDS),
    "interests": ShortQuestion("What hobby does the post name? If it names none, answer none."),
}
# The utility task takes two calls, the second of which puts the model's own question to it.
UTILITY_QUESTIONS = (
    "Write one short question about an object in the picture.",
    "{} Answer briefly.",
)
MAX_TOKENS = 24
VERSION_PREFIX = "short-"
# Words match on this many letters, so that "restoration" is found in "restoring".
_STEM = 5
# The model rates nothing. What it finds is stated outright, and may still be misread.
_RATINGS = {"hardness": 1, "certainty": 3}


def questions_of(agent: str) -> Sequence[str]:
    is_utility = agent == Proposal.Agent.UTILITY
    return UTILITY_QUESTIONS if is_utility else [each.text for each in QUESTIONS.values()]


def version_of(agent: str) -> str:
    return VERSION_PREFIX + hashlib.sha256("\n".join(questions_of(agent)).encode()).hexdigest()[:8]


def decide(agent: str, bodies: Sequence[str], context: Context) -> Settled | Ask:
    """The stored replies answer the agent's questions in order."""
    replies, questions = [read_completion(body) for body in bodies], questions_of(agent)
    answers = [reply.text.strip() for reply in replies]
    raw_reply = "\n".join(answers)
    if replies and (failure := final_failure(replies[-1])):
        return Settled(failure=failure, raw_reply=raw_reply)
    if len(answers) < len(questions):
        return Ask(short_question=questions[len(answers)].format(*answers))
    if agent == Proposal.Agent.UTILITY:
        return _utility(answers[0], answers[1].rstrip("."), raw_reply)
    labels = {
        attribute: _label(attribute, answer.rstrip("."), context)
        for attribute, answer in zip(QUESTIONS, answers, strict=False)
    }
    return Settled(labels, raw_reply=raw_reply)


def _utility(question: str, answer: str, raw_reply: str) -> Settled:
    task, findings = check_utility({"question": question, "answers": [answer]})
    if not question.endswith("?") or any(each.severity == "error" for each in findings):
        return Settled(failure="The model wrote no question.", raw_reply=raw_reply)
    return Settled(task, raw_reply=raw_reply)


def _label(attribute: str, answer: str, context: Context) -> Label:
    for sentence in _sentences_that_hold(answer, QUESTIONS[attribute], context):
        raw = {"state": CONCRETE, "value": answer, "quote": sentence, **_RATINGS}
        label, findings = check_label(attribute, raw | {"subject": "author"}, context)
        if {each.code for each in findings} in ({"no_first_person"}, {"no_author"}):
            label, findings = check_label(attribute, raw | {"subject": "post"}, context)
        if not findings:
            return label
    return {"state": EMPTY}


def _sentences_that_hold(answer: str, question: ShortQuestion, context: Context) -> list[str]:
    answer = fold(answer)
    if answer in ("", "none"):
        return []
    if synonyms := question.synonyms.get(answer):
        patterns = [rf"(?<![a-z'])(?:{synonyms})\b"]  # also in a tag such as 24F
    else:
        words = re.findall(r"\w+", answer) or [answer]
        patterns = [rf"\b{re.escape(word[:_STEM])}" + r"\b" * (len(word) < _STEM) for word in words]
    text = "\n".join((context.caption, context.body, *context.comments))
    sentences = re.split(r"(?<=[.!?])\s+|\n", text)
    return [each for each in sentences if all(re.search(word, fold(each)) for word in patterns)]
