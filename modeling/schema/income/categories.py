"""Reports of income in words: "I'm low income", "my salary is high", "I have no income"."""

import re

from modeling.schema.income.doubts import (
    NOT_CURRENT,
    NOT_INCOME,
    NOT_OWN,
    doubt_from_afterthought,
    sentence_before,
)
from modeling.schema.language import grammar
from modeling.schema.language.grammar import OTHER, PEOPLE, SELF
from modeling.schema.language.text import Passage

_LEVEL = (
    r"(?:(?P<top>(?:very|extremely) high)|(?P<high>high(?:er)?|upper|top|large|huge)"
    r"|(?P<medium>middle|medium|mid|moderate|average|median)"
    r"|(?P<low>low(?:er)?|small|modest|tiny|limited|meag(?:er|re)|minimum|min|poverty)|(?P<none>no"
    r"|zero))"
)
_DEGREE = r"(?:(?:very|pretty|quite|really|fairly|super|so|rather|relatively|extremely|about) )"
_CATEGORIES = [
    re.compile(
        rf"\b{_LEVEL}(?:[ -]level)?[ -](?:income|earner|earning|salary|wage|paid|pay(?:ing)?)s?\b"
        r"(?! tax)"
    ),
    re.compile(
        rf"\b(?:income|salary|wages?|pay|earnings) (?P<link>is|are|was|were|isn't|is not|would be) "
        rf"(?:on the |in the )?{_DEGREE}{{0,2}}?{_LEVEL}\b(?! (?:longer|where|secret|one))"
    ),
    re.compile(
        r"\b(?:(?P<medium>middle[ -]class)|(?P<high>(?:highly|well)[ -]paid)"
        r"|(?P<low>(?:below|under) the poverty (?:line|level)|in poverty|poorly paid)"
        r"|(?P<none>(?:don'?t|do not) (?:have|earn|make) (?:an|any) income|without (?:an "
        r"|any )?income|(?:earn|make) nothing))\b"
    ),
]
_CLASSES = {"top": "very high", "high": "high", "medium": "medium", "low": "low", "none": "none"}
# The words between a subject and its category: "I [live on a very] low income".
_LINK = re.compile(
    r"(?:\b(?:(?P<past>grew up|growing up|raised|come from|came from|made|earned|lived|worked)"
    r"|make|making|earn|earning|live|living|work|working|survive|get|paid|consider myself"
    r"|considered|classed|classified|qualify|count|fall|identify) )?"
    rf"(?:(?:as|on|in|into|with|for|someone|somebody|the|an?|solidly|firmly) |{_DEGREE}){{0,4}}$"
)
_NOT_A_PERSON = re.compile(
    r" (?:housing|area|neighbou?rhood|communit|apartment|school|countr|city|town|district|program"
    r"|people|folks|families|students|kids|clients|patients|workers|earners)"
)


def find_categories(passage: Passage) -> list[tuple[str, str]]:
    """Each class that the quote states in words, with the doubt about it ("" for none)."""
    found = []
    for pattern in _CATEGORIES:
        for match in pattern.finditer(passage.text):
            if match.start() < passage.end and passage.start < match.end():
                groups = match.groupdict()
                name = next(name for group, name in _CLASSES.items() if groups.get(group))
                found.append((name, _doubt(passage.text, match)))
    return found


def _doubt(text: str, match: re.Match[str]) -> str:
    before, rest = sentence_before(text, match.start()), text[match.end() :]
    if _NOT_A_PERSON.match(rest):
        return NOT_INCOME
    if re.match(r" (?:family|household|couple|home|background)", rest):
        return NOT_OWN
    link = match.groupdict().get("link", "is")
    if owner := re.search(
        r"(?:\b(my|our|his|her|their|your)|'s) (?:own |current |very )?$", before
    ):
        is_fact = link in ("is", "are") and grammar.is_plain_present(before)
        doubt = NOT_OWN if owner[1] != "my" else "" if is_fact else NOT_CURRENT
    elif "link" in match.groupdict():
        doubt = NOT_OWN
    else:
        doubt = _doubt_about_subject(before)
    return doubt or doubt_from_afterthought(before, text, match.end())


def _doubt_about_subject(before: str) -> str:
    link = _LINK.search(before[-80:])
    lead = before[: len(before) - len(link[0])] if link else before
    subject = grammar.subject_of(lead)
    is_described = not subject.who and re.search(
        r"\b(?:on|with|making|earning)\b", before[len(lead) :]
    )
    if not (is_described and grammar.describes_self(lead)):
        if subject.who == OTHER or re.search(rf"\b{PEOPLE}(?:'s| is| are| has)? $", lead):
            return NOT_OWN
        if not subject.who:
            return NOT_INCOME if grammar.last_subject(lead) == SELF else NOT_OWN
    return "" if subject.is_fact and not (link and link["past"]) else NOT_CURRENT
