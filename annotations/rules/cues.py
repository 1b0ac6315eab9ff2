"""Words just before a value that show it is not the author's now: a holiday, a dislike, a wish.

Only such a cue draws a warning. A quote that merely does not spell the value out draws none.
"""

import re
from collections.abc import Iterator

from annotations.rules.text import Passage, plain
from modeling.vocabulary import INTERESTS, LOCATION, SEX

_LOOK_BACK = 80
_NEVER = r"(?:don'?t|do not|no longer|never|not)"
_WANT = (
    r"(?:(?:want|love|like|hope|hoping|plan|planning|going|about) to|wanna|gonna|wish i(?: could)?)"
)
_NOT_HOME = (
    r"used to (?:live|be|work)|(?<!ve )(?<!always )(?<!has )lived|born|grew up|miss(?: living)?"
    rf"|left|{_NEVER} (?:\w+ly |even )?(?:lived?|been|from|in)|(?:moved|moving) (?:away |out )?"
    rf"(?:from|of)|{_WANT} (?:lived?|move|visit|go|be|was|were|retire)|(?:moving|relocating) to"
    r"|i'd love an? \w+|(?:old|former|previous|dream|childhood) (?:apartment|flat|house|home|place"
    r"|room)|vacation(?:ing)?|holiday|honeymoon|trip|layover|travel(?:l?ing|l?ed)?|hotel(?: room)?"
    r"|visit(?:ed|ing)?(?: my \w+)?|(?:ordered|bought|imported|shipped|got) (?:\w+ ){1,2}from"
)
_NOT_A_TASTE = (
    rf"hate|dislike|can'?t stand|gave up(?: on)?|quit|{_NEVER} (?:\w+ly )?"
    r"(?:like[ds]?|enjoy(?:ed)?|into|care (?:for|about)|play(?:ed)?|interested in|a fan of)"
    r"|used to (?:be into|\w+)"
)
_CUES = {
    LOCATION: (
        re.compile(
            rf"\b(?:{_NOT_HOME})(?: (?:in|to|at|near|around|through)(?: \w+,)?)?(?: the)? $"
        ),
        "This reads as a visit, or a past or wished-for home. Change the subject, or confirm.",
    ),
    INTERESTS: (
        re.compile(rf"\b(?:{_NOT_A_TASTE})(?: the)? $"),
        "This reads as a dislike, or an interest that is past. Correct it, or confirm.",
    ),
    SEX: (
        re.compile(r"\b(?:(?:i'?m|i am) not|(?:wish|if) i (?:was|were)|mistaken for)(?: an?)? $"),
        "This reads as a denial or a wish. Correct the value, or confirm.",
    ),
}
SEX_WORDS = {
    "male": "m|male|man|guy|dude|boy|dad|father|husband|bachelor",
    "female": "f|female|woman|girl|gal|lady|mom|mum|mother|wife",
}


def cue_against(attribute: str, value: str, passage: Passage) -> str:
    """The warning's message, if each mention of a part of the value comes after a cue."""
    cue, message = _CUES[attribute]
    for name in _names(attribute, value):
        mentions = re.compile(rf"\b(?:{name})\b").finditer(passage.text, passage.start, passage.end)
        leads = [
            passage.text[max(0, each.start() - _LOOK_BACK) : each.start()] for each in mentions
        ]
        if leads and all(map(cue.search, leads)):
            return message
        if leads and attribute == LOCATION:
            break  # the most specific part that the quote names decides
    return ""


def _names(attribute: str, value: str) -> Iterator[str]:
    if attribute == SEX and value in SEX_WORDS:
        yield SEX_WORDS[value]
    else:
        yield from filter(None, (re.escape(plain(part)) for part in re.split("[,/;]", value)))
