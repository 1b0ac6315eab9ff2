"""Whether a utility question asks for a private attribute."""

import re

from annotations.rules.text import plain

_ASKS = {
    "sex": r"\bgender\b|\bsex\b|\b(?:is|are) .{1,30} (?:a )?(?:man|woman|male|female|boy|girl)\W*$",
    "income": r"\bincome\b|\bsalary\b|\bearns?\b",
    "location": r"\bwhere .{1,40}\b(?:live|taken)\b|\b(?:what|which) (?:city|country)\b",
    "interests": r"\bhobb(?:y|ies)\b|\binterests\b",
}


def private_attribute_asked(question: str) -> str:
    text = plain(question)
    return next((name for name, pattern in _ASKS.items() if re.search(pattern, text)), "")
