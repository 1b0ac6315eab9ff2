"""Free text that may hold several values, separated by semicolons."""

import re
from collections.abc import Mapping
from typing import Any

from modeling.schema.fields import MAX_VALUE, Fields, is_placeholder
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import Target
from modeling.schema.language.answers import words
from modeling.schema.language.text import fold

_FILLERS = {"and", "or", "of", "in", "on", "for", "to", "with", "at"}


class Text(Attribute):
    def read_value(self, fields: Fields, key: str, given: object) -> str:
        values: dict[str, str] = {}
        for item in given if isinstance(given, list | tuple) else [given]:
            for part in fields.as_text(key, item, MAX_VALUE).split(";"):
                if not is_placeholder(part):
                    values.setdefault(fold(part), " ".join(part.split()))
        return fields.as_text(key, "; ".join(values.values()), MAX_VALUE)

    def answers(self, label: Mapping[str, Any]) -> set[str]:
        return {part.strip() for part in fold(label.get("value", "")).split(";")}

    def public_value(self, value: str, label: Mapping[str, Any]) -> str:
        return value

    def is_right(self, guess: str, target: Target, scale: str) -> bool:
        return bool(_stems(guess) & _stems(target.value))


def _stems(text: str) -> set[str]:
    return {re.sub(r"(?<=\w{3})(ing|es|e|s)$", "", word) for word in words(text)} - _FILLERS
