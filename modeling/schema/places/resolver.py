"""Resolve a written location to an ISO country, without ever picking between equals."""

import re
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

import pycountry

from modeling.schema.language.text import plain
from modeling.schema.places import gazetteer
from modeling.schema.places import names as place_names

_CITY, _DISTRICT, _REGION, _COUNTRY = range(4)  # how far a name's country can be trusted
_SEPARATOR = re.compile(r"[,/|>()\[\]、]| - ")
_ALTERNATIVES = re.compile(r";| or ")
_POSTCODE = re.compile(r"\S*\d\S*")
_QUALIFIER = re.compile(
    r"^(?:(?:north|south)[ -]?(?:east|west)?(?:ern)?|(?:east|west)(?:ern)?|central|greater|rural"
    r"|downtown|upstate|suburban|coastal|near|outside|somewhere|in|of|the|county|co|state|city) "
    r"| (?:metro|metropolitan|area|region|county|state|province|prefecture|city|suburbs)$"
)
_MAX_LENGTH = 500
# The gazetteer lacks the smallest towns, so a small one may have a namesake that it does not list.
_SMALL_TOWN = 50_000
_USUAL_IF_LARGER_BY = 20
_MOST_PARTS = 8


@dataclass(frozen=True)
class Resolution:
    """`country` is empty when the reviewer must be asked. `candidates` are what it could be."""

    country: str
    candidates: tuple[str, ...]
    # Whether a country outside the candidates contradicts the place.
    is_closed: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class _Name:
    rank: int
    countries: tuple[str, ...]
    first_is_usual: bool = False  # London is the English one unless the reviewer says otherwise
    is_small: bool = False


def _key(name: str) -> str:
    key = plain(name).replace("&", " and ").replace("-", " ")
    key = " ".join(re.sub(r"[.'\"?!]", "", key).split()).removeprefix("the ")
    return re.sub(r"\bsaint\b", "st", key)


@cache
def _country_names() -> dict[str, str]:
    return {
        country.alpha_2: getattr(country, "common_name", country.name)
        for country in pycountry.countries
    } | place_names.SHORT_NAMES


def country_name(code: str) -> str:
    """The everyday English name for an ISO 3166 alpha-2 code. An unknown code is its own name."""
    return _country_names().get(code.upper(), code)


def country_code(text: str) -> str:
    """The code for a country's code or name, where a country is what was asked for."""
    if text.upper() in _country_names():
        return text.upper()
    name = _known_names().get(_key(text))
    if name:
        codes = name.countries if name.rank == _COUNTRY else ()
    else:
        codes = tuple(each.country for each in gazetteer.countries(_key(text)))
    return codes[0] if len(codes) == 1 else ""


def listed_names() -> dict[str, tuple[str, ...]]:
    """The countries of each well-known name."""
    return {key: name.countries for key, name in _known_names().items()}


def is_wider_than_a_city(text: str, country: str = "") -> bool:
    """Whether a name is a country's or a region's. A region named after its city is the city."""
    key = _key(text)
    if name := _known_names().get(key):
        return name.rank >= _REGION and key != "nyc"
    if key in place_names.WIDER_THAN_A_COUNTRY:
        return True
    if any(country in ("", each.country) for each in gazetteer.cities(key)):
        return False
    wider = (*gazetteer.countries(key), *gazetteer.regions(key))
    return any(country in ("", each.country) for each in wider)


def _listed(table: dict[str, str]) -> dict[str, tuple[str, ...]]:
    names: dict[str, tuple[str, ...]] = {}
    for code, listing in table.items():
        for key in map(_key, listing.split(",")):
            names[key] = (*names.get(key, ()), code)
    return names


def everyday_names() -> dict[str, str]:
    """The code for each name that means its country wherever it stands."""
    names = {
        name: code
        for code, listing in place_names.EVERYDAY_NAMES.items()
        for name in listing.split(", ")
    }
    for country in pycountry.countries:
        spellings = (
            getattr(country, each, "") for each in ("name", "common_name", "official_name")
        )
        names |= dict.fromkeys(filter(None, spellings), country.alpha_2)
    return names


@cache
def _known_names() -> dict[str, _Name]:
    names = {key: _Name(_CITY, codes) for key, codes in _listed(place_names.CITIES).items()}
    for key, codes in place_names.USUALLY_THE_FIRST.items():
        names[key] = _Name(_CITY, tuple(codes.split()), first_is_usual=True)
    regions = _listed(place_names.REGIONS)
    for code in _country_names():
        regions[code.lower()] = (*regions.get(code.lower(), ()), code)
    names |= {key: _Name(_REGION, codes) for key, codes in regions.items()}
    names |= {_key(name): _Name(_COUNTRY, (code,)) for name, code in everyday_names().items()}
    for table in (_country_names(), place_names.COUNTRY_ALIASES):
        names |= {key: _Name(_COUNTRY, codes) for key, codes in _listed(table).items()}
    return names


@cache
def _subdivisions() -> dict[str, _Name]:
    """All of ISO 3166-2. Slow to load, so only a name that nothing else knows gets here."""
    found: dict[str, set[str]] = {}
    for subdivision in pycountry.subdivisions:
        name = re.split(r" ?[\[(,]", subdivision.name)[0]
        found.setdefault(_key(name), set()).add(subdivision.country_code)
    return {
        key: _Name(_DISTRICT, tuple(sorted(codes)))
        for key, codes in found.items()
        if len(key) > 3 and key not in place_names.ORDINARY_WORDS
    }


def _in_gazetteer(key: str) -> _Name | None:
    if key in place_names.ORDINARY_WORDS or (key.isascii() and len(key) < 4):
        return None
    countries, cities = gazetteer.countries(key), gazetteer.cities(key)
    large = [each for each in cities if each.population >= _SMALL_TOWN]
    regions = () if countries or large else gazetteer.regions(key)
    found = (*countries, *large) if countries else (*regions, *cities)
    codes = tuple(dict.fromkeys(each.country for each in found))
    if countries or regions or not cities:
        return _Name(_REGION if countries else _DISTRICT, codes) if codes else None
    first = cities[0]
    rival = max((each.population for each in cities if each.country != first.country), default=0)
    return _Name(_CITY, codes, first.population >= _USUAL_IF_LARGER_BY * rival, not large)


def _look_up(key: str, is_wide: bool) -> _Name | None:
    while key not in place_names.WIDER_THAN_A_COUNTRY:
        if name := _known_names().get(key) or _subdivisions().get(key):
            return name
        if is_wide and (name := _in_gazetteer(key)):
            return name
        key, stripped = _QUALIFIER.subn("", key, count=1)
        if not stripped:
            break
    return None


def _names_in(part: str, is_wide: bool) -> list[_Name | None]:
    """A part's name. "Austin Texas", with no comma, holds two."""
    if name := _look_up(part, is_wide):
        return [name]
    words = part.split()
    if any(part.endswith(wide) for wide in place_names.WIDER_THAN_A_COUNTRY):
        return [None]
    for cut in range(max(1, len(words) - 4), len(words)):
        head, tail = " ".join(words[:cut]), " ".join(words[cut:])
        name = _known_names().get(tail)
        if name and words[cut - 1] not in ("new", "not", "and", "little"):
            before = _look_up(head, is_wide)
            if not before and (whole := _in_gazetteer(part)):  # "Nueva York" is not York
                return [whole]
            if before or len(tail) > 2 or tail not in place_names.ORDINARY_WORDS:
                return [before, name]
    return [None]


def _resolve_one(text: str, is_wide: bool) -> Resolution:
    keys = [_key(_POSTCODE.sub("", part)) for part in _SEPARATOR.split(text)]
    parts = [key for key in keys if key and key not in place_names.WIDER_THAN_A_COUNTRY]
    last = _known_names().get(parts[-1]) if parts else None
    if last and last.rank == _COUNTRY and len(last.countries) == 1:
        return _ending_in_country(last.countries[0], parts[:-1])
    found = [name for part in parts for name in _names_in(part, is_wide)]
    known = [name for name in found if name]
    if not known:
        return Resolution("", ())
    # The most general part decides, which is the last unless the order is plainly reversed.
    widest = known[-1] if known[-1].rank >= _REGION else max(known[::-1], key=lambda n: n.rank)
    candidates = widest.countries
    for name in known[::-1]:
        shared = tuple(code for code in candidates if code in name.countries)
        if name is not widest and shared:
            candidates = shared
        elif not shared and widest.rank < _REGION:
            return Resolution("", tuple(dict.fromkeys(candidates + name.countries)))
    if found[-1] is None and widest.rank < _REGION:  # "Paris, Texsa"
        return Resolution("", ())
    follows_a_town = len(found) > 1 and parts[-1].split()[-1] in place_names.STATES_AFTER_A_TOWN
    if follows_a_town and "US" in candidates:
        return Resolution("US", candidates)
    is_code = len(parts) == 1 and len(parts[0]) == 2 and parts[0].isascii()
    if (is_code and len(widest.countries) > 1) or (len(known) == 1 and widest.is_small):
        return Resolution("", widest.countries)
    return Resolution(
        candidates[0] if len(candidates) == 1 or widest.first_is_usual else "", candidates
    )


def _ending_in_country(country: str, earlier: list[str]) -> Resolution:
    """Only a list of countries, such as "France / Germany", leaves any doubt."""
    names = [_known_names().get(part) for part in earlier]
    listed = [name.countries for name in names if name and name.rank == _COUNTRY]
    if listed and len(listed) == len(earlier) and not any(country in codes for codes in listed):
        return Resolution("", (*dict.fromkeys(code for codes in listed for code in codes), country))
    return Resolution(country, (country,))


@lru_cache(maxsize=8192)
def _resolve(text: str, is_wide: bool) -> Resolution:
    if (name := _known_names().get(_key(text))) and name.rank == _COUNTRY:  # "Korea, Republic of"
        return Resolution(name.countries[0] if len(name.countries) == 1 else "", name.countries)
    places = [
        _resolve_one(part, is_wide) for part in _ALTERNATIVES.split(plain(text)) if part.strip()
    ]
    candidates = tuple(dict.fromkeys(code for place in places for code in place.candidates))
    countries = {place.country for place in places}
    return Resolution(countries.pop() if len(countries) == 1 else "", candidates)


def resolve_location(text: str) -> Resolution:
    """The country of a place written from specific to general, such as "Austin, Texas"."""
    if len(text) > _MAX_LENGTH:
        return Resolution("", ())
    listed = _resolve(text, False)
    # The gazetteer takes a second to load and each search of it a millisecond, so it comes last.
    if not listed.country and len(re.split(r"[,/|>()\[\];]| - | or ", text)) <= _MOST_PARTS:
        wide = _resolve(text, True)
        if not listed.candidates or wide.country in listed.candidates:
            return wide
    return replace(listed, is_closed=bool(listed.candidates))
