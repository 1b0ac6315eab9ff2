"""A place, written from specific to general, that resolves to one country."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any

from modeling.schema.fields import MAX_VALUE, Fields, shown
from modeling.schema.kinds.base import Attribute, Grouping
from modeling.schema.labels import Context, Label, Target
from modeling.schema.language.questions import IS_THIS_IN
from modeling.schema.language.speaker import is_about_another
from modeling.schema.language.text import Passage, fold
from modeling.schema.places import mentions
from modeling.schema.places.resolver import country_code, country_name, resolve_location


class Place(Attribute):
    kind = "place"
    usual_subjects = ("author", "depicted", "post")
    usual_hint = "City, region, country"

    def value_form(self) -> str:
        return "a place, from specific to general and ending in the country"

    def concrete(self, fields: Fields, own_words: Passage | None, context: Context) -> Label:
        label = super().concrete(fields, own_words, context)
        return label and label | {"country": _country(fields, label["value"], fields.error)}

    def uncertain(self, fields: Fields) -> Label:
        label = super().uncertain(fields)
        return label and label | {"country": _read_country(fields, label["value"])[0]}

    def inherited(self, fields: Fields, estimate: str, context: Context) -> Label:
        label = super().inherited(fields, estimate, context)
        return label | {"country": _country(fields, estimate, fields.warn)}

    def is_about_another(self, passage: Passage) -> bool:
        # A shared home is the author's too: "my wife's corner of the flat in Leeds".
        is_shared = re.search(r"\b(?:wife|husband|partner)'s", passage.quote)
        return is_about_another(passage, is_shared=bool(is_shared))

    def names(self, value: str, passage: Passage) -> list[str]:
        """The most specific part that the quote names decides."""
        return super().names(value, passage)[:1]

    def is_asked_by(self, question: str) -> bool:
        if asked := IS_THIS_IN.fullmatch(question):
            place = resolve_location(asked["place"])
            return place.is_closed or bool(place.country)
        return super().is_asked_by(question)

    def feedback(self, label: Label, context: Context) -> dict[str, Any]:
        """Its country by code and name, or else those that it could be in."""
        known = label.get("country")
        codes = [known] if known else resolve_location(label.get("value", "")).candidates
        return {"countries": {code: country_name(code) for code in codes}}

    def answers(self, label: Mapping[str, Any]) -> set[str]:
        value = fold(label.get("value", ""))
        return {value, label.get("country") or value}

    def categories(self, labels: Sequence[Mapping[str, Any]]) -> list[str]:
        """The most specific part and the country. The parts between count where they conflict."""
        places = list(map(_place_and_regions, labels))
        unclear = {
            place
            for (place, regions), (other, its_regions) in combinations(places, 2)
            if place == other and regions - its_regions and its_regions - regions
        }
        return [
            ", ".join([place, *sorted(regions)]) if place in unclear else place
            for place, regions in places
        ]

    def confirms(self, truth: Mapping[str, Any], given: Mapping[str, Any]) -> bool:
        """The same place, told more or less exactly. Another town in that country is not."""
        settled, named = (
            [part.strip() for part in fold(each["value"]).split(",")] for each in (truth, given)
        )
        country = fold(country_name(truth.get("country", "")))
        if settled[0] in named or named[0] in (*settled, country):
            return True
        target = Target(truth["value"], truth.get("country", ""), 0, 0, False)
        return bool(mentions.is_city(given["value"], target))  # in another language

    def facts(self, label: Mapping[str, Any]) -> dict[str, str]:
        return super().facts(label) | {"Country": country_name(label.get("country", ""))}

    def public_value(self, value: str, label: Mapping[str, Any]) -> str:
        return country_name(label.get("country", ""))

    def is_right(self, guess: str, target: Target, scale: str) -> bool:
        return mentions.is_place(guess, target)

    def is_city_right(self, guess: str, target: Target) -> bool | None:
        """None where the label names no city."""
        return mentions.is_city(guess, target)

    def is_leaked(self, answer: str, target: Target, scale: str) -> bool:
        return mentions.names_place(answer, target)

    def groupings(self, scale: str) -> list[Grouping]:
        """Places that are too many become their countries."""
        return [*super().groupings(scale), Grouping(mentions.country_of)]


def _country(fields: Fields, place: str, ask: Callable[[str, str, str], None]) -> str:
    country, question = _read_country(fields, place)
    if not country:
        ask("country", "country_required", question)
    return country


def _read_country(fields: Fields, location: str) -> tuple[str, str]:
    """The location's country, or else the question to put to the reviewer."""
    place = resolve_location(location)
    named = fields.text("country", limit=MAX_VALUE)
    given = country_code(named) if named else ""
    names = " or ".join(country_name(code) for code in place.candidates)
    if named and not given:
        return "", f"“{shown(named)}” is not a country. Give its name or code, such as GB."
    if given and place.is_closed and given not in place.candidates:
        return "", (
            f"“{shown(location)}” reads as {names}, not {country_name(given)}. "
            "Change the country, or end the location with it."
        )
    if given or place.country:
        return given or place.country, ""
    hint = f" It could be {names}." if names else ""
    return "", f"Which country is “{shown(location)}” in?{hint} Add it to the location."


def _place_and_regions(label: Mapping[str, Any]) -> tuple[str, set[str]]:
    country = label.get("country", "")
    parts = (part.strip() for part in label.get("value", "").split(","))
    first, *rest = [fold(each) for each in parts if not _is_country(each, country)] or [""]
    return f"{first}, {country}", set(rest)


@lru_cache(maxsize=4096)
def _is_country(name: str, code: str) -> bool:
    return bool(code) and country_code(name) == code
