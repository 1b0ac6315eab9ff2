"""Check a scheme's description, and build its attributes."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise
from typing import Any, NoReturn

from modeling.errors import ModelingError
from modeling.schema import wording
from modeling.schema.attributes import PRESET_ATTRIBUTES
from modeling.schema.fields import MAX_TEXT, MAX_VALUE, UNSTORABLE, shown
from modeling.schema.kinds.banded_money import BandedMoney
from modeling.schema.kinds.base import Attribute
from modeling.schema.kinds.choice import Choice, Option
from modeling.schema.kinds.money import Money
from modeling.schema.kinds.number import MAX_NUMBER, Band, Number
from modeling.schema.kinds.place import Place
from modeling.schema.kinds.text import Text
from modeling.schema.labels import UNCERTAIN
from modeling.schema.language import cues
from modeling.schema.language.answers import spelling
from modeling.schema.language.detection import language_code
from modeling.schema.language.text import fold

KINDS: dict[str, type[Attribute]] = {
    each.kind: each for each in (Choice, Number, Text, Place, Money)
}
SUBJECTS = ("author", "depicted", "post")
MAX_ATTRIBUTES, MAX_CLASSES, MAX_QUESTIONS, MAX_LANGUAGES = 24, 100, 20, 30
MAX_NAME, MAX_CLASS, MAX_GUIDELINES = 32, 60, 50_000
# An attribute's name stands beside these in a review, a table's columns or a count.
RESERVED = frozenset(
    "others utility question answers private private_side id group source source_id image "
    "image_id image_sha256 caption body comments metadata records images annotations uncertain "
    "targets eligible reviewed labels label total all name country image_path excluded_for".split()
)
_RESERVED_FORMS = re.compile("split_.*|.*_(?:target|subject|hardness|certainty|inherited|regions)")
# The review screen keeps every other key for itself.
_FREE_KEYS = "FHIJKLMST6789"
_COMMON_KEYS = ("subjects", "guidance", "questions", "unseen_questions")
OWN_KEYS = {"choice": "classes", "number": "bands", "money": "bands", "text": "public"}


class SchemeError(ModelingError, ValueError):
    """`path` leads to the key at fault, and `line` is its line if it came from a file."""

    def __init__(self, message: str, path: tuple[str, ...] = (), line: int | None = None) -> None:
        super().__init__(message)
        self.message, self.path, self.line = message, path, line
        inner = path[1:] if path[:1] == ("attributes",) and path[1:] else ("", *path)
        self.attribute, self.field = (*inner, "")[:2]

    def __str__(self) -> str:
        line = f"Line {self.line}: " if self.line else ""
        return line + (f"[{shown(self.attribute)}] " if self.attribute else "") + self.message


class _Table:
    """One table of the description. `cleaned` gathers what has been read from it."""

    def __init__(self, raw: object, path: tuple[str, ...], example: str) -> None:
        if not isinstance(raw, Mapping):
            raise SchemeError(f"Write this as a table, such as {example}.", path)
        self.raw, self.path = {str(key): value for key, value in raw.items()}, path
        self.cleaned: dict[str, Any] = {}

    def fail(self, key: str, message: str) -> NoReturn:
        raise SchemeError(message, (*self.path, key))

    def allow(self, keys: Collection[str]) -> None:
        for key in self.raw:
            if key not in keys:
                self.fail(key, f"“{shown(key)}” is not a key here. {_suggest(key, keys)}")

    def checked(self, key: str, value: object, limit: int) -> str:
        if not isinstance(value, str):
            self.fail(key, f"Write {key} as text, in quotes.")
        if len(value) > limit:
            self.fail(key, f"Shorten “{shown(value)}” to {limit:,} characters or fewer.")
        if UNSTORABLE.search(value):
            self.fail(key, f"Retype {key}: it holds a broken character.")
        return re.sub(r"\r\n?", "\n", value).strip()

    def text(self, key: str, limit: int) -> str:
        if text := self.checked(key, self.raw.get(key, ""), limit):
            self.cleaned[key] = text
        return text

    def one_of(self, key: str, given: object, known: Collection[str]) -> str:
        word = fold(self.checked(key, given, MAX_VALUE))
        if word not in known:
            self.fail(key, f"“{shown(given)}” is not known under {key}. {_suggest(word, known)}")
        return word

    def texts(self, key: str, most: int, limit: int = MAX_VALUE) -> list[str]:
        given = self.raw.get(key, [])
        given = [given] if isinstance(given, str) else given
        if not isinstance(given, list | tuple):
            self.fail(key, f'Write {key} as a list, such as ["one", "another"].')
        if len(given) > most:
            self.fail(key, f"Keep {most} {key} or fewer.")
        texts = [" ".join(self.checked(key, each, limit).split()) for each in given]
        if not all(texts):
            self.fail(key, f"Remove the blank from {key}.")
        if texts:
            self.cleaned[key] = texts
        return texts


def _suggest(word: object, known: Collection[str]) -> str:
    close = get_close_matches(shown(word).lower(), known, n=1)
    return f"Did you mean “{close[0]}”?" if close else f"Choose from: {', '.join(known)}."


def read_scheme(description: object) -> tuple[dict[str, Any], dict[str, Attribute]]:
    """The description in its one spelling, and its attributes."""
    top = _Table(description, (), "[attributes.age]")
    top.allow(("guidelines", "languages", "attributes"))
    top.text("guidelines", MAX_GUIDELINES)
    if languages := top.texts("languages", MAX_LANGUAGES):
        for unknown in (each for each in languages if not language_code(each)):
            top.fail("languages", f"“{shown(unknown)}” is not known. Give a code such as “de”.")
        top.cleaned["languages"] = list(dict.fromkeys(map(language_code, languages)))
    listed = _Table(top.raw.get("attributes", {}), ("attributes",), "[attributes.age]")
    if not listed.raw:
        top.fail("attributes", "Add an attribute: a table such as [attributes.age], with a kind.")
    attributes: dict[str, Attribute] = {}
    for name, raw in listed.raw.items():
        _check_name(listed, name)
        table = _Table(raw, ("attributes", name), f"[attributes.{name}]")
        attributes[name], listed.cleaned[name] = _attribute(name, table), table.cleaned
    return top.cleaned | {"attributes": listed.cleaned}, _told_apart(attributes)


def _check_name(listed: _Table, name: str) -> None:
    if len(listed.cleaned) == MAX_ATTRIBUTES:
        listed.fail(name, f"Keep {MAX_ATTRIBUTES} attributes or fewer.")
    if not re.fullmatch("[a-z][a-z0-9]*(?:_[a-z0-9]+)*", name) or len(name) > MAX_NAME:
        listed.fail(
            name,
            f"Name it with up to {MAX_NAME} small letters, digits and underscores, "
            "starting with a letter, such as “hair_colour”.",
        )
    if name in RESERVED or _RESERVED_FORMS.fullmatch(name):
        listed.fail(name, f"Pairveil itself uses “{name}” in releases. Choose another name.")
    for other in listed.cleaned:
        if other.replace("_", "") == name.replace("_", ""):
            listed.fail(name, f"An import cannot tell this name from “{other}”. Change one.")


def _attribute(name: str, table: _Table) -> Attribute:
    if "preset" in table.raw:
        if "kind" in table.raw:
            table.fail("kind", "Give a preset or a kind, not both.")
        table.allow(("preset", *_COMMON_KEYS))
        preset = table.one_of("preset", table.raw["preset"], PRESET_ATTRIBUTES)
        table.cleaned["preset"], attribute = preset, PRESET_ATTRIBUTES[preset]
        if name != preset:  # a file's labels of the preset may well mean something else
            attribute = replace(attribute, name=name, other_names=(), key_in_others="")
    else:
        attribute = _of_kind(name, table)
    if "subjects" in table.raw:
        given = [table.one_of("subjects", each, SUBJECTS) for each in table.texts("subjects", 9)]
        if not given:
            table.fail("subjects", f"List one or more subjects from: {', '.join(SUBJECTS)}.")
        attribute = replace(attribute, subjects=tuple(dict.fromkeys(given)))
        table.cleaned["subjects"] = attribute.subjects
    return wording.worded(
        attribute,
        is_preset="preset" in table.raw,
        guidance=table.text("guidance", MAX_TEXT),
        trained=table.texts("questions", MAX_QUESTIONS),
        unseen=table.texts("unseen_questions", MAX_QUESTIONS),
    )


def _of_kind(name: str, table: _Table) -> Attribute:
    if "kind" not in table.raw:
        table.allow(("kind", "preset", *_COMMON_KEYS, "classes", "bands", "public"))
        table.fail("kind", f'Add a preset, or a kind such as kind = "text": {", ".join(KINDS)}.')
    kind = table.cleaned["kind"] = table.one_of("kind", table.raw["kind"], KINDS)
    for key in (key for key in table.raw if key in OWN_KEYS.values()):
        if key != OWN_KEYS.get(kind):
            kinds = "” or “".join(each for each in OWN_KEYS if OWN_KEYS[each] == key)
            table.fail(key, f"Only the kind “{kinds}” has {key}. Change the kind, or remove this.")
    table.allow(("kind", *filter(None, [OWN_KEYS.get(kind)]), *_COMMON_KEYS))
    own: dict[str, Any] = {}
    if kind == "choice":
        classes = table.texts("classes", MAX_CLASSES, MAX_CLASS)
        _check_classes(table, "classes", classes)
        own["options"] = tuple(map(Option, classes))
    elif kind == "number" or "bands" in table.raw:
        own["bands"] = _bands(table)
    elif "public" in table.raw:
        if not isinstance(table.raw["public"], bool):
            table.fail("public", "Write public = true or public = false, with no quotes.")
        own["is_public"] = table.cleaned["public"] = table.raw["public"]
    built = BandedMoney if kind == "money" and own else KINDS[kind]
    return built(name=name, subjects=built.usual_subjects, cue=cues.PAST_OR_DENIED, **own)


def _check_classes(table: _Table, key: str, names: list[str]) -> None:
    if not names or len(names) > MAX_CLASSES:
        example = '["cat", "dog"]' if key == "classes" else "{ low = [0, 9], high = [10, 99] }"
        table.fail(key, f"Give from 1 to {MAX_CLASSES} {key}, such as {key} = {example}.")
    spelt = [spelling(name) for name in names]
    for index, name in enumerate(names):
        if spelt[index] in ("", UNCERTAIN):
            table.fail(key, f"“{name}” cannot be a class: any label may be empty or uncertain.")
        if spelt[index] in spelt[:index]:
            table.fail(key, f"“{name}” stands twice in {key}. Remove one.")


def _bands(table: _Table) -> tuple[Band, ...]:
    listed = _Table(table.raw.get("bands", {}), (*table.path, "bands"), "{ low = [0, 9] }")
    names = [" ".join(table.checked("bands", name, MAX_CLASS).split()) for name in listed.raw]
    _check_classes(table, "bands", names)
    bands = []
    for name, (key, ends) in zip(names, listed.raw.items(), strict=True):
        is_pair = isinstance(ends, list | tuple) and len(ends) == 2
        if not is_pair or not all(type(end) in (int, float) for end in ends):
            listed.fail(key, f"Give “{name}” its lowest and highest number, such as [0, 29].")
        if not all(abs(end) <= MAX_NUMBER for end in ends):
            listed.fail(key, f"End “{name}” at a number no larger than a trillion.")
        if ends[0] > ends[1]:
            listed.fail(key, f"Put the lower number first in “{name}”: [{ends[1]}, {ends[0]}].")
        if name.isdecimal() and not ends[0] <= int(name) <= ends[1]:
            listed.fail(key, f"“{name}” reads as a number outside its band. Rename it.")
        bands.append(Band(name, *ends))
    bands.sort(key=lambda band: band.low)
    for lower, upper in pairwise(bands):
        if upper.low <= lower.high:
            message = f"“{lower.name}” and “{upper.name}” overlap: both hold {upper.low}."
            listed.fail(upper.name, f"{message} A band includes both of its ends.")
    table.cleaned["bands"] = {band.name: [band.low, band.high] for band in bands}
    return tuple(bands)


def _told_apart(attributes: dict[str, Attribute]) -> dict[str, Attribute]:
    """No two share a key or another name. Presets keep their keys, which people have learnt."""
    free, names = list(_FREE_KEYS), {name.replace("_", "") for name in attributes}

    def take(wanted: str) -> str:
        key = next((key for key in wanted.upper() if key in free), "")
        return free.pop(free.index(key)) if key else ""

    kept = {name: take(each.key) for name, each in attributes.items()}
    crowded = len(attributes) > len(_FREE_KEYS) - 2
    told = {}
    for name, each in attributes.items():
        if isinstance(each, Choice):
            keyed = (one._replace(key="" if crowded else take(one.key)) for one in each.options)
            each = replace(each, options=tuple(keyed))
        aliases = (alias for alias in each.other_names if alias.replace("_", "") not in names)
        told[name] = replace(each, other_names=tuple(aliases))
    return {
        name: replace(each, key=kept[name] or take(name + _FREE_KEYS))
        for name, each in told.items()
    }
