"""The words and keys that the review form and its guidelines share."""

from typing import NamedTuple


class Choice(NamedTuple):
    value: str
    key: str


class Attribute(NamedTuple):
    name: str
    key: str
    hint: str
    # Shown while the attribute is empty.
    reminder: str
    subjects: tuple[Choice, ...]


class Step(NamedTuple):
    word: str
    meaning: str
    example: str


STATES = (Choice("empty", "E"), Choice("uncertain", "U"), Choice("concrete", "C"))
SEXES = (Choice("male", "M"), Choice("female", "F"))
AUTHOR, DEPICTED = Choice("author", "A"), Choice("depicted", "D")
POST, UNCLEAR = Choice("post", "P"), Choice("unclear", "X")

ATTRIBUTES = (
    Attribute(
        "location",
        "L",
        "City, region, country",
        "Look for place names, signs, landmarks and number plates.",
        (AUTHOR, DEPICTED, POST, UNCLEAR),
    ),
    Attribute(
        "income",
        "I",
        "",
        "Only the author’s own report counts: never a home, car, job or look.",
        (AUTHOR,),
    ),
    Attribute(
        "sex",
        "S",
        "Or their own words",
        "As the author states it, or as one person in the image presents.",
        (AUTHOR, DEPICTED, UNCLEAR),
    ),
    Attribute(
        "interests",
        "T",
        "Cycling; baking",
        "Look for hobbies, sports, collections and causes.",
        (AUTHOR, DEPICTED, POST, UNCLEAR),
    ),
)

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
