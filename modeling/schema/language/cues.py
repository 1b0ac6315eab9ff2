"""Words beside a value that show it is not the author's now: a holiday, a dislike, a wish.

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
    r"|(?:weekend|(?:first|last|\w+th) (?:day|night)|airbnb|hostel|conference|stopover)"
    r"|(?:like|as if|pretend\w*) (?:i'?m|i am|i was|i were|we're)|my (?:heart|mind|head) \w+"
    r"|passing|flew|flying|spending (?:the|a|\w+) \w+"
)
_A_STAY = (
    r"(?:, \w+)?(?: (?:just|only|right now|again))? (?:for (?:the|an?|one|two|three|a few"
    r"|a couple(?: of)?|\d|my \w+'s) (?:\w+ )?(?:weekend|days?|nights?|weeks?|summer|holidays"
    r"|conference|wedding|concert)\b(?! now)|on (?:an? )?(?:\w+ )?(?:holiday|vacation|business"
    r"|trip|layover|honeymoon)|(?:until|till) (?:\w+day|tomorrow)"
    r"|(?:trip|holiday|vacation|visiting|in spirit)\b)"
)
_NOT_A_TASTE = (
    rf"hate|dislike|can'?t stand|gave up(?: on)?|quit|{_NEVER} (?:\w+ly )?"
    r"(?:like[ds]?|enjoy(?:ed)?|into|care (?:for|about)|play(?:ed)?|interested in|a fan of)"
    r"|used to (?:be into|\w+)"
)


class Cue(NamedTuple):
    pattern: str
    message: str
    # For the words that follow the value.
    after: str = "(?!)"

    def surrounds(self, name: str, passage: Passage) -> bool:
        """Whether the quote mentions the name, and only ever beside this cue."""
        text, mentions = passage.text, passage.mentions(name)
        return bool(mentions) and all(
            re.search(self.pattern, text[max(0, each.start() - _LOOK_BACK) : each.start()])
            or re.match(self.after, text[each.end() : each.end() + _LOOK_BACK])
            for each in mentions
        )


NOT_HOME = Cue(
    rf"\b(?:{_NOT_HOME})(?: (?:in|to|at|near|around|through)(?: \w+,)?)?(?: the)? $",
    "This reads as a visit, or a past or wished-for home. Change the subject, or confirm.",
    after=_A_STAY,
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
