"""Whether a model's answer names a place: by one of its parts, or by its country."""

import re
from functools import cache

from modeling.schema.labels import Target
from modeling.schema.language.answers import holds, words
from modeling.schema.places import gazetteer
from modeling.schema.places.resolver import (
    everyday_names,
    is_wider_than_a_city,
    listed_names,
    resolve_location,
)

# In capitals only: "us" is a pronoun.
US = re.compile(r"\bUS\b")
# Countries whose names are also things: "a turkey sandwich", "fine china", "guinea pigs".
_THINGS = "turkey|china|chile|guinea|jersey|panama|brazil"
_A_THING = re.compile(
    rf"\b(?:an?|roast\w*|fine|bone|wild|smoked|some|the) (?-i:{_THINGS})\b"
    rf"|(?<!\bin )(?<!from )(?<!, )\b(?:{_THINGS}) "
    r"(?:sandwich|breast|dinner|leg|burger|plate|cup|cabinet|pig|fowl|hat|nut|pepper)",
    re.IGNORECASE,
)
_LARGE_CITY = 500_000
_MOST_PARTS = 8


@cache
def _codes() -> dict[str, str]:
    return {_spoken(name): code for name, code in everyday_names().items()}


@cache
def _long_names() -> dict[str, tuple[str, ...]]:
    return {_spoken(name): codes for name, codes in listed_names().items() if " " in name}


def _spoken(text: str) -> str:
    return " ".join(words(text))


def parts(place: str) -> list[str]:
    found = (part.strip(" .\n") for part in re.split(r"[,/;()，、]", place))
    return list(filter(None, found))


def country_of(target: Target) -> str:
    """The release's ISO code, else that of the last part of the place, else ""."""
    return target.country or _code("".join(parts(target.value)[-1:]))


def _said(text: str, target: Target) -> str:
    """Its words, less those that only look like the place: "New Mexico" is not in Mexico."""
    said, country = f" {_spoken(_A_THING.sub(',', text))} ", country_of(target)
    for name, codes in _long_names().items():
        if f" {name} " in said and country not in codes and not holds(target.value, name):
            said = said.replace(f" {name} ", " , ")
    return said


def names_place(text: str, target: Target) -> bool:
    """Whether the text holds any part of the place, or any name of its country."""
    country, said = country_of(target), _said(text, target)
    if country == "US" and US.search(text):
        return True
    return (
        any(f" {name} " in said for name, code in _codes().items() if code == country)
        or any(_names(text, said, part) for part in parts(target.value))
        or any(_translates(text, said, part, country) for part in parts(target.value))
        or any(
            entry.country == country
            for part in parts(text)[:_MOST_PARTS]
            for entry in gazetteer.countries(part)
        )
    )


def is_place(guess: str, target: Target) -> bool:
    """A guess is right if it names the place and does not put it in another country."""
    return names_place(guess, target) and not _is_elsewhere(guess, target)


def is_city(guess: str, target: Target) -> bool | None:
    """Whether the guess names the place's city. None if the place is only a region or country."""
    country, (first, *rest) = country_of(target), parts(target.value) or [""]
    # "Berlin" and "New York" are regions as well, but mean the city where they come first.
    is_large = any(
        each.population >= _LARGE_CITY and (each.name == first or not _code(first))
        for each in _cities(first, country)
    )
    if not first or (is_wider_than_a_city(first, country) and not is_large):
        return None
    # "Kreuzberg, Berlin" is in Berlin, but "Buffalo, New York" is not in that city.
    around = (part for part in rest if _spoken(part) not in _long_names())
    named = [first, *(p for p in around if _is_city_around(p, first, country))]
    said = _said(guess, target)
    is_named = any(
        _names(guess, said, part) or _translates(guess, said, part, country, only_cities=True)
        for part in named
    )
    return is_named and not _is_elsewhere(guess, target)


def _cities(name: str, country: str) -> list[gazetteer.Entry]:
    return [each for each in gazetteer.cities(name) if country in ("", each.country)]


def _is_city_around(part: str, first: str, country: str) -> bool:
    is_town = not is_wider_than_a_city(part, country) or not _cities(first, country)
    return is_town and bool(_cities(part, country)) and not _code(part)


def _is_elsewhere(guess: str, target: Target) -> bool:
    *earlier, last = parts(guess) or [""]
    country = country_of(target)
    if not country or holds(target.value, last):
        return False
    if guessed := _code(last):
        return guessed != country
    could_be = resolve_location(last).candidates if earlier and is_wider_than_a_city(last) else ()
    return bool(could_be) and country not in could_be


def _names(text: str, said: str, part: str) -> bool:
    """Words such as "Parisian" and "Londoner" give the place away as well as its name does."""
    if re.fullmatch("[A-Z]{2}", part):  # a short code such as IN or OR is also a word
        return bool(re.search(rf"\b{part}\b", text))
    name = _spoken(part)
    ending = "(?:(?:ian|an|n|er|ese|ite)s?)?" if len(name) > 3 else ""
    return bool(name and re.search(f" {re.escape(name)}{ending} ", said))


def _translates(text: str, said: str, part: str, country: str, only_cities: bool = False) -> bool:
    """Whether the text has the part's English name, or is its name in some other language."""
    if _code(part) and not only_cities:
        return False
    for find in (gazetteer.cities,) if only_cities else (gazetteer.cities, gazetteer.regions):
        # Of a country's namesakes, the largest.
        for entry in [each for each in find(part) if country in ("", each.country)][:1]:
            whole = (each for each in parts(text)[:_MOST_PARTS] if not _code(each))
            if _names(text, said, entry.name) or any(entry in find(each) for each in whole):
                return True
    return False


def _code(name: str) -> str:
    return "US" if name == "US" else _codes().get(_spoken(name), "")
