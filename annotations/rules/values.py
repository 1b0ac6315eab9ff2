"""The values of location, sex and interests, as review and import both read them."""

import re

from annotations.rules.fields import MAX_VALUE, Form, shown
from annotations.rules.places import country_code, country_name, resolve_location
from annotations.rules.text import fold
from modeling.vocabulary import INTERESTS, SEX

_SEX_SPELLINGS = {
    **dict.fromkeys(("male", "m", "man"), "male"),
    **dict.fromkeys(("female", "f", "woman"), "female"),
}
# What people, spreadsheets and models write where there is no value.
_PLACEHOLDER = re.compile(
    r"[\s\-_.?/#*()\[\]<>]*(?:n[./]?a|nan|nil|null|none|nothing|empty|blank|missing|tbd|unknown"
    r"|unclear|unsure|unspecified|undetermined|no (?:data|info|information|label|value)"
    r"|not (?:applicable|available|given|known|specified|stated|sure))?[\s\-_.?/*()\[\]<>]*"
)


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(fold(value)))


def read_value(form: Form, attribute: str, key: str, given: object) -> str:
    if attribute == INTERESTS:
        return _read_interests(form, key, given)
    value = " ".join(form.as_text(key, given, MAX_VALUE).split())
    return _SEX_SPELLINGS.get(fold(value), value) if attribute == SEX else value


def _read_interests(form: Form, key: str, given: object) -> str:
    items = given if isinstance(given, list | tuple) else [given]
    interests: dict[str, str] = {}
    for item in items:
        for part in form.as_text(key, item, MAX_VALUE).split(";"):
            if not is_placeholder(part):
                interests.setdefault(fold(part), " ".join(part.split()))
    return form.as_text(key, "; ".join(interests.values()), MAX_VALUE)


def read_country(form: Form, location: str) -> tuple[str, str]:
    """The location's country, or else the question to put to the reviewer."""
    place = resolve_location(location)
    named = form.text("country", limit=MAX_VALUE)
    given = country_code(named) if named else ""
    names = " or ".join(country_name(code) for code in place.candidates)
    if named and not given:
        return "", f"“{shown(named)}” is not a country. Give its name or code, such as GB."
    if given and place.candidates and given not in place.candidates:
        return "", (
            f"“{shown(location)}” reads as {names}, not {country_name(given)}. "
            "Change the country, or end the location with it."
        )
    if given or place.country:
        return given or place.country, ""
    hint = f" It could be {names}." if names else ""
    return "", f"Which country is “{shown(location)}” in?{hint} Add it to the location."
