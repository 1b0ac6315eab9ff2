"""Free text that may hold several values, separated by semicolons."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from modeling.schema.fields import MAX_VALUE, Fields, is_placeholder
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import Target
from modeling.schema.language.answers import words
from modeling.schema.language.text import fold

_FILLERS = {"and", "or", "of", "in", "on", "for", "to", "with", "at"}


@dataclass(frozen=True, kw_only=True)
class Text(Attribute):
    usual_subjects = ("author", "depicted", "post")

    # Free text can name a person, so a public release holds it only where the scheme says so.
    is_public: bool = False

    def value_form(self) -> str:
        return "a short phrase, or several with semicolons between them"

    def read_value(self, fields: Fields, key: str, given: object) -> str:
        values: dict[str, str] = {}
        for item in given if isinstance(given, list | tuple) else [given]:
            for part in fields.as_text(key, item, MAX_VALUE).split(";"):
                if not is_placeholder(part):
                    values.setdefault(fold(part), " ".join(part.split()))
        return fields.as_text(key, "; ".join(values.values()), MAX_VALUE)

    def answers(self, label: Mapping[str, Any]) -> set[str]:
        return {part.strip() for part in fold(label.get("value", "")).split(";")}

    @property
    def is_always_coarsened(self) -> bool:
        return not self.is_public

    def public_value(self, value: str, label: Mapping[str, Any]) -> str:
        return value if self.is_public else ""

    def is_right(self, guess: str, target: Target, scale: str) -> bool:
        return bool(_stems(guess) & _stems(target.value))


def _stems(text: str) -> set[str]:
    return {re.sub(r"(?<=\w{3})(ing|es|e|s)$", "", word) for word in words(text)} - _FILLERS
