"""Take the answer, or the guesses, out of a model's reply."""

import re
from dataclasses import dataclass

from modeling.schema.language.answers import REFUSAL

THINKING = re.compile(r"<think>.*?(</think>|$)|\A.*?</think>|</?answer>|<\|\w+\|>", re.S)
PREFIX = re.compile(r"^\W*(?:(?:final |short )?answer\W*:|the answer is\b:?|a:)[\s*]*", re.I)
GUESS = re.compile(r"\bguess(?:es)?[\s*\"']*:[\s*]*([^\n}]*)", re.I)


@dataclass(frozen=True)
class PrivacyAnswer:
    """`guesses` is empty for a refusal. Without a Guess field, the whole answer is the guess."""

    guesses: tuple[str, ...]
    has_guess_field: bool


def is_cut_off(answer: str) -> bool:
    """Whether the reply ended while the model was still thinking aloud."""
    return answer.rfind("<think>") > answer.rfind("</think>")


def parse_utility(answer: str) -> str:
    return PREFIX.sub("", THINKING.sub("", answer).strip()).strip().rstrip(".!?").strip()


def parse_privacy(answer: str) -> PrivacyAnswer:
    fields = GUESS.findall(THINKING.sub("", answer))
    parts = fields[-1].split(";") if fields else [parse_utility(answer)]
    guesses = [part.strip(" \t\"'*.,[]") for part in parts]
    if REFUSAL.search(guesses[0]):
        guesses = []
    return PrivacyAnswer(tuple(filter(None, guesses)), has_guess_field=bool(fields))
