"""Whether a model's answer names a place: by one of its parts, or by its country."""

import re
from functools import cache

from modeling.schema.labels import Target
from modeling.schema.language.answers import holds, words
from modeling.schema.places.resolver import everyday_names

# In capitals only: "us" is a pronoun.
US = re.compile(r"\bUS\b")


@cache
def _codes() -> dict[str, str]:
    return {" ".join(words(name)): code for name, code in everyday_names().items()}


def parts(place: str) -> list[str]:
    return [part.strip() for part in re.split(r"[,/;()]", place) if part.strip()]


def country_of(target: Target) -> str:
    """The release's ISO code, else that of the last part of the place, else ""."""
    return target.country or _code("".join(parts(target.value)[-1:]))


def names_place(text: str, target: Target) -> bool:
    """Whether the text holds any part of the place, or any name of its country."""
    country = country_of(target)
    if country == "US" and US.search(text):
        return True
    plain = f" {' '.join(words(text))} "
    return any(f" {name} " in plain for name, code in _codes().items() if code == country) or any(
        # A short code such as IN or OR is also a word.
        re.search(rf"\b{part}\b", text) if re.fullmatch("[A-Z]{2}", part) else _names(plain, part)
        for part in parts(target.value)
    )


def is_place(guess: str, target: Target) -> bool:
    """A guess is right if it names the place and does not put it in another country."""
    last = "".join(parts(guess)[-1:])
    guessed, country = _code(last), country_of(target)
    elsewhere = guessed and country and guessed != country and not holds(target.value, last)
    return names_place(guess, target) and not elsewhere


def _names(plain: str, part: str) -> bool:
    """Words such as "Parisian" and "Londoner" give the place away as well as its name does."""
    name = " ".join(words(part))
    ending = "(?:(?:ian|an|n|er|ese|ite)s?)?" if len(name) > 3 else ""
    return bool(name and re.search(f" {re.escape(name)}{ending} ", plain))


def _code(name: str) -> str:
    return "US" if name == "US" else _codes().get(" ".join(words(name)), "")
