"""Words just before a value that show it is not the author's now: a holiday, a dislike, a wish.

Only such a cue draws a warning. A quote that merely does not spell the value out draws none.
"""

import re
from typing import NamedTuple

from modeling.schema.language.text import Passage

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


class Cue(NamedTuple):
    pattern: str
    message: str

    def precedes(self, name: str, passage: Passage) -> bool:
        """Whether the quote mentions the name, and only ever after this cue."""
        starts = [mention.start() for mention in passage.mentions(name)]
        leads = [passage.text[max(0, start - _LOOK_BACK) : start] for start in starts]
        return bool(leads) and all(re.search(self.pattern, lead) for lead in leads)


NOT_HOME = Cue(
    rf"\b(?:{_NOT_HOME})(?: (?:in|to|at|near|around|through)(?: \w+,)?)?(?: the)? $",
    "This reads as a visit, or a past or wished-for home. Change the subject, or confirm.",
)
NOT_A_TASTE = Cue(
    rf"\b(?:{_NOT_A_TASTE})(?: the)? $",
    "This reads as a dislike, or an interest that is past. Correct it, or confirm.",
)
DENIAL = Cue(
    r"\b(?:(?:i'?m|i am) not|(?:wish|if) i (?:was|were)|mistaken for)(?: an?)? $",
    "This reads as a denial or a wish. Correct the value, or confirm.",
)
PAST_OR_DENIED = Cue(
    r"\b(?:not|never|no longer|(?:i|he|she) was|i were|used to (?:be|work as)|former|ex|retired"
    rf"|{_WANT} (?:be|become|get)|(?:studying|training) to (?:be|become))(?: an?)?[ -]$",
    "This reads as a denial, a wish or the past. Correct the value, or confirm.",
)
