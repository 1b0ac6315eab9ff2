"""Whether a sentence is its author's report of their own, present income."""

import re

from annotations.rules.amounts import Amount
from annotations.rules.text import Passage

NOT_OWN, NOT_CURRENT, NOT_INCOME = "not_own_income", "not_current", "not_income"
DOUBTS = {
    NOT_OWN: "This reads as someone else's or a household's income, not the author's own. "
    "Mark income empty or uncertain, or confirm.",
    NOT_CURRENT: "This reads as a wish, a denial, a question or the past, not a current fact. "
    "Mark income empty or uncertain, or confirm.",
    NOT_INCOME: "This does not read as a report of income. "
    "Quote where the author says what they earn, mark income empty, or confirm.",
}


def doubt_about_amount(text: str, amount: Amount) -> str:
    before = text[: amount.start]
    if re.search(r"\b(?:wish|used to|don't|if)\b", before):
        return NOT_CURRENT
    if re.search(r"\b(?:i (?:make|earn|bring home)|my (?:salary|income) is) $", before):
        return ""
    return NOT_OWN if re.search(r"\b(?:makes?|earns?) $", before) else NOT_INCOME


def find_categories(passage: Passage) -> list[tuple[str, str]]:
    pattern = r"\b(i'm |i am )?(low|high)[ -]income"
    return [(m[2], "" if m[1] else NOT_OWN) for m in re.finditer(pattern, passage.text)]
