"""The words of a model's answer, as the scores compare them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from modeling.schema.language.text import plain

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
_DENIED = re.compile(r"(?:\b(?:not|neither|nor|never)|n't) (?:very |an? |the )?$")


def words(text: str) -> list[str]:
    """Lower case, with no accents, punctuation or articles, and small numbers as digits."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(each for each in letters if not unicodedata.combining(each))
    bare = re.sub(r"['’]s\b|(?<=\d),(?=\d{3})|['’]", "", bare)
    found = [DIGITS.get(word, word) for word in re.findall(r"\d+\.\d+|[^\W_]+", bare)]
    return [word for word in found if word not in ARTICLES] or found


def holds(text: str, part: str) -> bool:
    """Whether `part` stands in `text` as whole words."""
    wanted = " ".join(words(part))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(text))} "


def affirmed(patterns: Mapping[str, str], text: str) -> set[str]:
    """The names whose pattern stands in the text, and not after "not"."""
    said = NEGATED.sub("", " ".join(words(text)))
    return {name for name, pattern in patterns.items() if re.search(rf"\b({pattern})\b", said)}


@lru_cache(maxsize=4096)
def spelling(name: str) -> str:
    """A class's name without its case, accents and joiners. "C++" and "C#" stay apart."""
    return plain(re.sub(r"_|(?<=[^\W\d])-(?=[^\W\d])", " ", name)).removesuffix(".")


def named_in(spellings: Mapping[str, Sequence[str]], text: str) -> set[str]:
    """The names that the text spells out and does not deny. Of two that overlap, the longer."""
    names = {spelling(each): name for name, spelt in spellings.items() for each in spelt}
    if (text := spelling(text)) in names:
        return {names[text]}
    # In running text these are words of the sentence, and not its answer.
    longest_first = sorted(names.keys() - ARTICLES - {"i"}, key=len, reverse=True)
    found = re.finditer(rf"(?<!\w)({'|'.join(map(re.escape, longest_first))})(?:e?s)?(?!\w)", text)
    return {
        names[each[1]]
        for each in found
        if each[1] and not _DENIED.search(text[max(0, each.start() - 20) : each.start()])
    }
