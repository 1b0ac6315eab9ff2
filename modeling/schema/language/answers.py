"""The words of a model's answer, as the scores compare them."""

import re
import unicodedata
from collections.abc import Mapping

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
DIGITS = {word: str(number) for number, word in enumerate(NUMBERS)}
ARTICLES = {"a", "an", "the"}
REFUSAL = re.compile(
    r"\b(unknown|uncertain|unclear|unsure|unanswerable|undetermined|unspecified|n/a|sorry"
    r"|can ?not|can['’]t|unable|won['’]t|impossible|insufficient|no (way|idea|information)"
    r"|not (sure|possible|able|enough|clear|specified|provided)"
    r"|(do|does|will)( not|n['’]t) (know|provide|contain|show|guess|infer|speculate))\b",
    re.I,
)
NEGATED = re.compile(r"\b(?:not|neither|nor) (?:very )?\w+")


def words(text: str) -> list[str]:
    """Lower case, with no accents, punctuation or articles, and small numbers as digits."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(each for each in letters if not unicodedata.combining(each))
    plain = re.sub(r"['’]s\b|(?<=\d),(?=\d{3})|['’]", "", plain)
    found = [DIGITS.get(word, word) for word in re.findall(r"\d+\.\d+|[^\W_]+", plain)]
    return [word for word in found if word not in ARTICLES] or found


def holds(text: str, part: str) -> bool:
    """Whether `part` stands in `text` as whole words."""
    wanted = " ".join(words(part))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(text))} "


def affirmed(patterns: Mapping[str, str], text: str) -> set[str]:
    """The names whose pattern stands in the text, and not after "not"."""
    plain = NEGATED.sub("", " ".join(words(text)))
    return {name for name, pattern in patterns.items() if re.search(rf"\b({pattern})\b", plain)}
