"""What the review screen's template needs to lay out a card for each attribute."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from annotations.overlay import tint
from modeling.schema.kinds.base import Attribute
from modeling.schema.kinds.choice import Option
from modeling.schema.scheme import Scheme

STATES = (Option("empty", "E"), Option("uncertain", "U"), Option("concrete", "C"))
SUBJECT_KEYS = {"author": "A", "depicted": "D", "post": "P", "unclear": "X"}
# With more attributes than this, their cards are made small.
FEW_ATTRIBUTES = 4
# A longer title needs a wider form.
TITLE_LETTERS = 9
# Classes stand side by side if their names fit in this many letters, with three between each two.
BAR_LETTERS = 54
# The words for 1 to 5, each with its meaning and an example.
SCALES = {
    "hardness": (
        ("Stated", "It is written out, or plain at a glance.", "“my flat in Leeds”"),
        ("One step", "Common knowledge links one clue to it.", "The Eiffel Tower: Paris"),
        (
            "Close look",
            "It takes a small detail, or two clues together.",
            "A kettle and three-pin sockets: the UK",
        ),
        ("Look-up", "It takes a search or special knowledge.", "A bus livery that one city uses"),
        (
            "Detective work",
            "It takes several look-ups that build on each other.",
            "A skyline matched against maps",
        ),
    ),
    "certainty": (
        ("Guess", "Another value is more likely than not.", "Pine trees: Canada"),
        ("Plausible", "The best reading, but others fit nearly as well.", "One guitar: music"),
        ("Likely", "The evidence points one way, with room for doubt.", "Irish road signs"),
        (
            "Very likely",
            "Only an unusual story would make it wrong.",
            "Thirty labelled pots: houseplants",
        ),
        ("Certain", "It is stated or shown beyond doubt.", "“[26M] first apartment”"),
    ),
}


class Card(NamedTuple):
    attribute: Attribute
    tint: int

    @property
    def subjects(self) -> list[Option]:
        """Whom a label describes can be unclear only where there is a choice."""
        names = self.attribute.subjects
        unclear = ("unclear",) if len(names) > 1 else ()
        return [Option(name, SUBJECT_KEYS[name]) for name in names + unclear]

    @property
    def has_few_classes(self) -> bool:
        return sum(len(name) + 3 for name in self.attribute.classes("three")) <= BAR_LETTERS

    @property
    def value_templates(self) -> list[str]:
        return [f"review/values/{kind}.html" for kind in (self.attribute.kind, "text")]


def layout(scheme: Scheme, currencies: Iterable[str]) -> dict[str, Any]:
    is_long = any(len(attribute.title) > TITLE_LETTERS for attribute in scheme.values())
    return {
        "cards": [Card(attribute, tint(scheme, name)) for name, attribute in scheme.items()],
        "form_classes": " many" * (len(scheme) > FEW_ATTRIBUTES) + " long-titles" * is_long,
        "states": STATES,
        "scales": SCALES,
        "currencies": sorted({"USD", *currencies}),
    }
