"""Whether a quote is the author speaking of themselves."""

import re
from collections.abc import Iterator

from annotations.rules.text import Passage
from modeling.vocabulary import SEX, SEX_CLASSES

_AGE = r"(?:1[3-9]|[2-9]\d)"
AGE_AND_SEX = re.compile(
    rf"(?<![\w$£€.])(?:{_AGE}(?: ?y/?o)?[ /,]{{0,2}}(?P<after>[mf]|nb|male|female|man|woman)"
    rf"|(?P<before>[mf]|male|female)[ /,]{{0,2}}{_AGE})(?!\w)"
)
_FIRST_PERSON = re.compile(
    r"\b(?:i(?!\.e\b|-\d)|im|ive|me|my|mine|myself|we|our|ours|ourselves|us"
    r"|ich|mein(?:e[mnrs]?)?|wir|unser(?:e[mnrs]?)?|je|j(?=')|mon|nous|notre|gano|vivo|ik|mijn)\b"
)


def speaks_in_first_person(passage: Passage) -> bool:
    return any(
        passage.start <= match.start() < passage.end
        for pattern in (_FIRST_PERSON, AGE_AND_SEX)
        for match in pattern.finditer(passage.text)
    )


def doubts_about_author(attribute: str, value: str, passage: Passage) -> Iterator[tuple[str, str]]:
    if attribute == SEX and value in SEX_CLASSES:
        tags = AGE_AND_SEX.finditer(passage.text, passage.start, passage.end)
        letters = {(tag["after"] or tag["before"])[0].replace("w", "f") for tag in tags}
        if letters and value[0] not in letters:
            yield "value_mismatch", "The quote states another sex. Correct the value, or confirm."
