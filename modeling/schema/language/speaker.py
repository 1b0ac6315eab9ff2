"""Whether a quote is the author speaking of themselves."""

import re

from modeling.schema.language import grammar
from modeling.schema.language.grammar import PEOPLE
from modeling.schema.language.text import Passage

SEX_WORDS = {
    "male": "m|male|man|guy|dude|boy|dad|father|husband|bachelor",
    "female": "f|female|woman|girl|gal|lady|mom|mum|mother|wife",
}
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


def speaks_in_first_person(passage: Passage) -> bool:
    return any(
        passage.start < match.end() and match.start() < passage.end
        for pattern in (_FIRST_PERSON, _AGE_AND_SEX)
        for match in pattern.finditer(passage.text)
    )


def is_about_another(passage: Passage, is_shared: bool = False) -> bool:
    """Whether a quote is first-person in form only, as "my sister" is."""
    if grammar.is_reported_speech(passage.text[: passage.start]):
        return True
    names_another = _SOMEONE_ELSE.search(passage.quote) and not _AUTHOR_TOO.search(passage.quote)
    return bool(names_another) and not is_shared and not stated_sexes(passage)


def stated_sexes(passage: Passage) -> set[str]:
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
