"""Proposals from a model too small to fill in JSON: one short question a call.

Such a model finds an answer that is in the post, but invents one where there is none. So an answer
becomes a label only if one of the author's sentences holds it and the rules find no fault.
"""

import re
from collections.abc import Sequence

from annotations.llm.decisions import NextCall, Outcome, final_failure
from annotations.models import Proposal
from annotations.rules import Context, check_label, check_utility, fold
from modeling.chat.completions import Completion
from modeling.schema.kinds.base import Attribute
from modeling.schema.kinds.choice import Choice
from modeling.schema.labels import CONCRETE, EMPTY, Label
from modeling.schema.scheme import Scheme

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


def questions_of(agent: str, scheme: Scheme) -> Sequence[str]:
    if agent == Proposal.Agent.UTILITY:
        return UTILITY_QUESTIONS
    return [each.guidance.short_question or _question(each) for each in scheme.values()]


def _question(attribute: Attribute) -> str:
    classes = attribute.listed_classes() if isinstance(attribute, Choice) else ()
    options = f" ({', '.join(classes)})" if classes else ""
    return f"What is the writer's {attribute.title.lower()}{options}? Answer briefly."


def decide(agent: str, replies: Sequence[Completion], context: Context) -> Outcome | NextCall:
    """The stored replies answer the agent's questions in order."""
    answers, questions = (
        [reply.text.strip() for reply in replies],
        questions_of(agent, context.scheme),
    )
    raw_reply = "\n".join(answers)
    if replies and (failure := final_failure(replies[-1])):
        return Outcome(failure=failure, raw_reply=raw_reply)
    if len(answers) < len(questions):
        asked = questions[len(answers)]
        # A scheme's own words are no template.
        asked = asked.format(*answers) if agent == Proposal.Agent.UTILITY else asked
        return NextCall(MAX_TOKENS, short_question=asked)
    if agent == Proposal.Agent.UTILITY:
        return _utility(answers[0], answers[1].rstrip("."), raw_reply)
    labels = {
        name: _label(name, answer.rstrip("."), context)
        for name, answer in zip(context.scheme, answers, strict=False)
    }
    return Outcome(labels, raw_reply=raw_reply)


def _utility(question: str, answer: str, raw_reply: str) -> Outcome:
    task, findings = check_utility({"question": question, "answers": [answer]})
    if not question.endswith("?") or any(each.severity == "error" for each in findings):
        return Outcome(failure="The model wrote no question.", raw_reply=raw_reply)
    return Outcome(task, raw_reply=raw_reply)


def _label(attribute: str, answer: str, context: Context) -> Label:
    for sentence in _sentences_that_hold(answer, context.scheme[attribute], context):
        raw = {"state": CONCRETE, "value": answer, "quote": sentence, **_RATINGS}
        label, findings = check_label(attribute, raw | {"subject": "author"}, context)
        # A few words can seem foreign, and still name the post's place.
        faults = {each.code for each in findings if each.blocks} - {"unread_language"}
        if faults in ({"no_first_person"}, {"no_author"}):
            label, findings = check_label(attribute, raw | {"subject": "post"}, context)
        if not any(each.blocks for each in findings):
            return label
    return {"state": EMPTY}


def _sentences_that_hold(answer: str, attribute: Attribute, context: Context) -> list[str]:
    if attribute.is_no_value(answer := fold(answer)):
        return []
    options = attribute.options if isinstance(attribute, Choice) else ()
    if synonyms := {each.name: each.in_quotes for each in options}.get(answer):
        patterns = [rf"(?<![a-z'])(?:{synonyms})\b"]  # also in a tag such as 24F
    else:
        words = re.findall(r"\w+", answer) or [answer]
        patterns = [rf"\b{re.escape(word[:_STEM])}" + r"\b" * (len(word) < _STEM) for word in words]
    text = "\n".join((context.caption, context.body, *context.comments))
    sentences = re.split(r"(?<=[.!?])\s+|\n", text)
    return [each for each in sentences if all(re.search(word, fold(each)) for word in patterns)]
