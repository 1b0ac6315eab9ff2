"""Whether a quote is the author speaking of themselves."""

import re
from collections.abc import Iterator

from annotations.rules import grammar
from annotations.rules.cues import SEX_WORDS, cue_against
from annotations.rules.grammar import PEOPLE
from annotations.rules.text import Passage
from modeling.vocabulary import LOCATION, SEX, SEX_CLASSES

_AGE = r"(?:1[3-9]|[2-9]\d)"
_AGE_AND_SEX = re.compile(
    rf"(?<![\w$£€.])(?:{_AGE}(?:[ -]?(?:y/?o|years?[ -]old))?[ /,]{{0,2}}"
    r"(?P<after>[mf]|nb|male|female|man|woman|guy|girl)"
    rf"|(?P<before>[mf]|nb|male|female)[ /,(]{{0,2}}{_AGE})(?!\w)"
    r"(?! (?:long|wide|tall|high|deep|away|outside|degrees|views|pool|rope|cable|track|run)\b)"
)
_FIRST_PERSON = re.compile(
    r"\b(?:(?<!war )i(?!\.e\b|-\d)|im(?! jahr| monat)|ive|me|my|mine"
    r"|myself|we|our|ours|ourselves|(?<!the )us"
    r"(?![$\w]| dollar)|ich|mein(?:e[mnrs]?)?|wir|unser(?:e[mnrs]?)?|je|j(?=')|mon|nous|notre|gano"
    r"|cobro|vivo|soy(?= (?:de|un))|mi(?= (?:casa|piso|sueldo|salario))|ganho|moro|meu|minha|mi[oa]"
    r"(?= )|guadagno|ik|mijn)\b"
)
_I_AM = re.compile(
    r"\b(?:i'?m|i am|as) (?P<not>not )?(?:an? )?(?:(?:\d\d|years?|old|yo|single|young|trans|new|gay"
    r"|proud)[ -]){0,4}"
    rf"(?P<word>{'|'.join(SEX_WORDS.values())})\b(?!')"
)
_SOMEONE_ELSE = re.compile(rf"\b(?:(?:my|our) (?:[\w-]+ )?{PEOPLE}|he|she)\b")
_TAGGED_PERSON = re.compile(rf"\b(?:{PEOPLE}|he|she|him|her|my [(\[]?\w+)(?:'s| is)?,? ?[(\[]?$")
_AUTHOR_TOO = re.compile(
    r"\b(?:i|im|ive|me|we|us|our|myself)\b|\bmy (?!(?:[\w-]+ )?" + PEOPLE + r"\b)"
)

_ANOTHER_PERSON = (
    "not_about_author",
    "This reads as being about someone other than the author. Change the subject, or confirm.",
)


def speaks_in_first_person(passage: Passage) -> bool:
    return any(
        passage.start < match.end() and match.start() < passage.end
        for pattern in (_FIRST_PERSON, _AGE_AND_SEX)
        for match in pattern.finditer(passage.text)
    )


def doubts_about_author(attribute: str, value: str, passage: Passage) -> Iterator[tuple[str, str]]:
    """Codes and messages for a quote that is first-person in form only, as "my sister" is."""
    text, quote = passage.text, passage.text[passage.start : passage.end]
    stated = _stated_sexes(passage)
    is_about_another = _SOMEONE_ELSE.search(quote) and not _AUTHOR_TOO.search(quote)
    # A shared home is the author's too: "my wife's corner of the flat in Leeds".
    is_shared_home = attribute == LOCATION and re.search(r"\b(?:wife|husband|partner)'s", quote)
    if grammar.is_reported_speech(text[: passage.start]) or (
        is_about_another and not stated and not is_shared_home
    ):
        yield _ANOTHER_PERSON
    elif attribute == SEX and value in SEX_CLASSES and stated and value not in stated:
        yield "value_mismatch", "The quote states another sex. Correct the value, or confirm."
    elif message := cue_against(attribute, value, passage):
        yield "not_current", message


def _stated_sexes(passage: Passage) -> set[str]:
    """What the author says of their own sex. In "my wife [26F]" the tag is not theirs."""
    text, words = passage.text, []
    for tag in _AGE_AND_SEX.finditer(text, passage.start, passage.end):
        before = text[max(0, tag.start() - 40) : tag.start()]
        # "My 26M brother" is the brother's tag, and "my (25F) brother" the author's.
        describes_next = before.endswith("my ") and re.match(rf" {PEOPLE}\b", text[tag.end() :])
        if not _TAGGED_PERSON.search(before) and not describes_next:
            words.append(tag["after"] or tag["before"])
    for claim in _I_AM.finditer(text, passage.start, passage.end):
        if not claim["not"]:
            words.append(claim["word"])
    return {
        next((sex for sex, known in SEX_WORDS.items() if word in known.split("|")), word)
        for word in words
    }
