"""One of a few classes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from modeling.schema.fields import Fields, shown
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import Label, Target
from modeling.schema.language.answers import affirmed, named_in, spelling, words
from modeling.schema.language.text import Passage


class Option(NamedTuple):
    name: str
    # Its letter on the review screen.
    key: str = ""
    # What else a reviewer, a file or a model may write for it.
    spellings: tuple[str, ...] = ()
    # Patterns for the words that name it: in an author's quote, and in a model's answer.
    in_quotes: str = ""
    in_answers: str = ""


@dataclass(frozen=True, kw_only=True)
class Choice(Attribute):
    kind = "choice"

    options: tuple[Option, ...]
    # Whether any other value is a self-description, and kept as written.
    is_open: bool = False
    # The classes that a quote states of its author, where naming them is not enough.
    stated_in: Callable[[Passage], set[str]] | None = None

    def listed_classes(self) -> tuple[str, ...]:
        return tuple(option.name for option in self.options)

    def value_form(self) -> str:
        listed = ", ".join(f"“{name}”" for name in self.listed_classes())
        return f"one of {listed}{', or the person’s own words' if self.is_open else ''}"

    def _spelt(self, value: str) -> str | None:
        written = spelling(value)
        for each in self.options:
            if written in map(spelling, (each.name, *each.spellings)):
                return each.name
        return None

    def read_value(self, fields: Fields, key: str, given: object) -> str:
        value = super().read_value(fields, key, given)
        return self._spelt(value) or value

    def refuse(self, value: str) -> tuple[str, str] | None:
        if self.is_open or value in self.listed_classes():
            return None
        choose = f"Choose from: {', '.join(self.listed_classes())}."
        return "unknown_class", f"“{shown(value)}” is not a class. {choose}"

    def is_contradicted(self, value: str, passage: Passage) -> bool:
        stated = self.stated_in(passage) if self.stated_in else self.named_classes(passage.quote)
        return value in self.listed_classes() and bool(stated) and value not in stated

    def names(self, value: str, passage: Passage) -> list[str]:
        known = [each.in_quotes for each in self.options if each.name == value and each.in_quotes]
        return known or super().names(value, passage)

    def wrong_labels(self, label: Label, values: Iterable[str]) -> Iterator[Label]:
        """If the quote names the class the rules catch any other, so it is also left out."""
        yield from super().wrong_labels(label, (*values, *self.listed_classes()))
        if not self.is_open:
            yield {"state": "empty"}

    def estimate(self, label: Mapping[str, Any], scale: str | None) -> str:
        """The paper writes its classes with a capital. A lab's own stay as it wrote them."""
        value = super().estimate(label, scale)
        return value.title() if self.is_open and value in self.listed_classes() else value

    def public_value(self, value: str, label: Mapping[str, Any]) -> str:
        return value if value in self.listed_classes() else "Self-described" * self.is_open

    def named_classes(self, text: str, scale: str = "") -> set[str]:
        if all(each.in_answers for each in self.options):
            return affirmed({each.name: each.in_answers for each in self.options}, text)
        return named_in({each.name: (each.name, *each.spellings) for each in self.options}, text)

    def class_of(self, target: Target, scale: str) -> str | None:
        if (spelt := self._spelt(target.value)) or not self.is_open:
            return spelt
        # "Trans woman" is a self-description, though it holds a class's word.
        is_phrase = len(words(target.value.partition("(")[0])) > 1
        return None if is_phrase else super().class_of(target, scale)
