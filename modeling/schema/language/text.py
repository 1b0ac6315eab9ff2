"""Fold text, and find a quote and its sentence in a record."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from modeling.schema.labels import Context

_LOOKALIKES = {
    **dict.fromkeys("‘’‚‛′ʼ`´", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff", ""),
}
_DECORATION = re.compile("[\u0300-\u036f*_\\\\]")  # accents and Markdown emphasis
_EMOJI = re.compile("[\u2600-\u27bf\U0001f000-\U0001faff]")
_ABBREVIATIONS = ("approx", "p.a", "p.m", "p.h", "p.w", "vs", "ca", "rs", "st", "mr", "mrs", "dr")
# The stop comes first, so that the abbreviations are tried only where there is one.
_NO_ABBREVIATION = "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS)
_SENTENCE_END = re.compile(
    rf"(?:\.{_NO_ABBREVIATION}(?<!\.\.)|[!?])[\"')]?(?=\s)|\n",
    re.IGNORECASE,
)
_SENTENCE_REACH = 300  # characters read on either side of a quote
_OCCURRENCES_TRIED = 50


@dataclass(frozen=True)
class QuoteLocation:
    """`source` is caption, body or comment, and `index` counts comments from 0.

    `start` and `end` are code points in that text as it was written.
    """

    source: str
    index: int
    start: int
    end: int

    @property
    def information_level(self) -> int:
        return 2 if self.source == "comment" else 1

    def text(self, context: Context) -> str:
        if self.source == "comment":
            return context.comments[self.index]
        return context.caption if self.source == "caption" else context.body


@dataclass(frozen=True)
class Passage:
    """The whole sentences around a quote, in plain form, and where the quote lies in them."""

    text: str
    start: int
    end: int
    # The same sentences with their accents, which help to tell their language.
    written: str = ""

    @property
    def quote(self) -> str:
        return self.text[self.start : self.end]

    def mentions(self, name: str) -> list[re.Match[str]]:
        """Where the quote holds the pattern `name` as whole words."""
        return list(re.compile(rf"\b(?:{name})\b").finditer(self.text, self.start, self.end))


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(_LOOKALIKES.get(part, part) for part in folded)


def _fold_characters(text: str) -> str:
    return text.lower().replace("`", "'") if text.isascii() else "".join(map(_fold_character, text))


def fold(text: str) -> str:
    """Remove differences of Unicode form, case, quotation marks, dashes and white space."""
    return " ".join(_fold_characters(text).split())


def plain(text: str) -> str:
    """Folded text without accents, emphasis or emoji: what the word lists are matched against."""
    bare = _DECORATION.sub("", _fold_characters(text))
    return " ".join((bare if bare.isascii() else _EMOJI.sub(" ", bare)).split())


def _origins(text: str) -> list[int]:
    """For each character of `fold(text)`, the index in `text` that it came from."""
    origins: list[int] = []
    after_space = True
    for index, character in enumerate(text):
        for part in _fold_character(character):
            if not (after_space and part.isspace()):
                origins.append(index)
            after_space = part.isspace()
    return origins


def _occurrences(needle: str, haystack: str) -> Iterator[int]:
    at = haystack.find(needle)
    while at >= 0:
        yield at
        at = haystack.find(needle, at + 1)


def _splits_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and text[at - 1].isalnum() and text[at].isalnum()


def find_quote(quote: str, context: Context) -> QuoteLocation | None:
    """The first place that holds the quote. Whole words win over a match inside a word."""
    needle = fold(quote)
    if not needle:
        return None
    texts = [("caption", 0, context.caption), ("body", 0, context.body)]
    texts += [("comment", index, text) for index, text in enumerate(context.comments)]
    matches = []
    for source, index, text in texts:
        folded = fold(text)
        for at in islice(_occurrences(needle, folded), _OCCURRENCES_TRIED):
            ragged = _splits_word(folded, at) or _splits_word(folded, at + len(needle))
            matches.append((ragged, source, index, text, at))
    if not matches:
        return None
    _, source, index, text, at = min(matches, key=lambda match: match[0])
    origins = (
        range(len(text)) if text.isascii() and len(fold(text)) == len(text) else _origins(text)
    )
    return QuoteLocation(source, index, origins[at], origins[at + len(needle) - 1] + 1)


def passage_around(text: str, start: int, end: int) -> Passage:
    """Widen a quote to its sentences, so that cutting it short cannot change what it says."""
    floor, ceiling = max(0, start - _SENTENCE_REACH), min(len(text), end + _SENTENCE_REACH)
    first, last = floor, ceiling
    for stop in _SENTENCE_END.finditer(text, floor, ceiling):
        if stop.end() <= start:
            first = stop.end()
        elif stop.end() >= end:
            last = stop.end()
            break

    def until(position: int) -> str:
        return plain(" ; ".join(line for line in text[first:position].split("\n") if line.strip()))

    return Passage(
        until(last), max(0, len(until(start + 1)) - 1), len(until(end)), text[first:last]
    )
