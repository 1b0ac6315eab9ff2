"""One of a few classes. Any other value is a self-description, and is kept as written."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from modeling.schema.fields import Fields
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import Target
from modeling.schema.language.answers import affirmed, words
from modeling.schema.language.text import Passage, fold


class Option(NamedTuple):
    name: str
    # Its letter on the review screen.
    key: str = ""
    # What a reviewer or a file may write for it.
    spellings: tuple[str, ...] = ()
    # Patterns for the words that name it: in an author's quote, and in a model's answer.
    in_quotes: str = ""
    in_answers: str = ""


@dataclass(frozen=True, kw_only=True)
class Choice(Attribute):
    kind = "choice"

    options: tuple[Option, ...]
    # The classes that a quote states of its author.
    stated_in: Callable[[Passage], set[str]] | None = None

    def classes(self, scale: str = "") -> tuple[str, ...]:
        return tuple(option.name for option in self.options)

    def read_value(self, fields: Fields, key: str, given: object) -> str:
        value = super().read_value(fields, key, given)
        spelt = (each.name for each in self.options if fold(value) in (each.name, *each.spellings))
        return next(spelt, value)

    def is_contradicted(self, value: str, passage: Passage) -> bool:
        stated = self.stated_in(passage) if self.stated_in else set()
        return value in self.classes() and bool(stated) and value not in stated

    def names(self, value: str, passage: Passage) -> list[str]:
        known = [each.in_quotes for each in self.options if each.name == value and each.in_quotes]
        return known or super().names(value, passage)

    def estimate(self, label: Mapping[str, Any], scale: str | None) -> str:
        value = super().estimate(label, scale)
        return value.title() if value in self.classes() else value

    def public_value(self, value: str, label: Mapping[str, Any]) -> str:
        return value if value in self.classes() else "Self-described"

    def named_classes(self, text: str, scale: str) -> set[str]:
        return affirmed({each.name: each.in_answers or each.name for each in self.options}, text)

    def class_of(self, target: Target, scale: str) -> str | None:
        # "Trans woman" is a self-description, though it holds a class's word.
        head = target.value.partition("(")[0]
        is_phrase = len(words(head)) > 1 and fold(head) not in self.classes()
        return None if is_phrase else super().class_of(target, scale)
