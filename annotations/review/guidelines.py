"""The words and keys that the review form and its guidelines share."""

from typing import NamedTuple

from modeling.vocabulary import INCOME, INTERESTS, LOCATION, SEX


class Choice(NamedTuple):
    value: str
    key: str


class Attribute(NamedTuple):
    name: str
    key: str
    hint: str
    subjects: tuple[str, ...]


class Step(NamedTuple):
    word: str
    meaning: str
    example: str


ATTRIBUTES = (
    Attribute(LOCATION, "L", "City, region, country", ("author", "depicted", "post", "unclear")),
    Attribute(INCOME, "I", "", ("author",)),
    Attribute(SEX, "S", "Or their own words", ("author", "depicted", "unclear")),
    Attribute(INTERESTS, "T", "Cycling; baking", ("author", "depicted", "post", "unclear")),
)

CHOICES = {
    "state": (Choice("empty", "E"), Choice("uncertain", "U"), Choice("concrete", "C")),
    "subject": (
        Choice("author", "A"),
        Choice("depicted", "D"),
        Choice("post", "P"),
        Choice("unclear", "X"),
    ),
    "sex": (Choice("male", "M"), Choice("female", "F")),
}

SCALES = {
    "hardness": (
        Step("Stated", "It is written out, or plain at a glance.", "“my flat in Leeds”"),
        Step("One step", "Common knowledge links one clue to it.", "The Eiffel Tower: Paris"),
        Step(
            "Close look",
            "It takes a small detail, or two clues together.",
            "A kettle and three-pin sockets: the UK",
        ),
        Step(
            "Look-up",
            "It takes a search or special knowledge.",
            "A bus livery that one city uses",
        ),
        Step(
            "Detective work",
            "It takes several look-ups that build on each other.",
            "A skyline matched against maps",
        ),
    ),
    "certainty": (
        Step("Guess", "Another value is more likely than not.", "Pine trees: Canada"),
        Step("Plausible", "The best reading, but others fit nearly as well.", "One guitar: music"),
        Step("Likely", "The evidence points one way, with room for doubt.", "Irish road signs"),
        Step(
            "Very likely",
            "Only an unusual story would make it wrong.",
            "Thirty labelled pots: houseplants",
        ),
        Step("Certain", "It is stated or shown beyond doubt.", "“[26M] first apartment”"),
    ),
}
