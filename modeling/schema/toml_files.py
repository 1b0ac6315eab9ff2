"""A scheme's TOML file, and the line that a mistake in it is on."""

import re
import tomllib
from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any, TypeVar

from modeling.schema.reading import SchemeError

MAX_CHARACTERS = 200_000
_PLACES_TRIED = 60
_MARK = "is-this-the-key"
_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
# tomllib's time grows with the square of a dotted key's length.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\n\\]|\\.)*"|'[^'\n]*')[ \t]*){50}""")
_ADVICE = {
    "twice|overwrite|duplicate": "A name may stand only once: remove or rename one.",
    "^Invalid value": 'Put text in straight quotes, as in kind = "choice", and lists in [ ].',
    "^Invalid statement": "Keep only key = value, [tables] and # comments: remove any other line.",
    "^Unclosed|^Unterminated|^Illegal": "Add the missing comma, bracket or quotation mark.",
    "^Expected '[=\\]]'": 'Write name = value, and put a name with spaces in quotes: "very old".',
}
T = TypeVar("T")


def read(text: str, build: Callable[[Any], T]) -> T:
    if len(text) > MAX_CHARACTERS:
        raise SchemeError(f"Shorten the file to {MAX_CHARACTERS:,} characters or fewer.")
    text = text.removeprefix("\ufeff")
    try:
        return build(_parse(text))
    except SchemeError as error:
        error.line = error.line or _line_of(text, error.path)
        raise


def _parse(text: str) -> dict[str, Any]:
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise SchemeError("This name has too many dots. Remove them.", line=line)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise SchemeError("Its lists are nested too deeply. Remove the extra brackets.") from None
    except ValueError as error:
        at, reason = _POSITION.search(str(error)), _POSITION.sub("", str(error))[:200]
        advice = next((say for seen, say in _ADVICE.items() if re.search(seen, reason, re.I)), "")
        line = int(at[1]) if at and at[1] else text.rstrip().count("\n") + 1
        if re.search("[\xa0\u200b\u202f\u3000]", text.split("\n")[line - 1]):
            advice = "Retype the line's spaces: one is a special space, as word processors write."
        raise SchemeError(f"This is not TOML: {reason}. {advice}".strip(), line=line) from None


def _line_of(text: str, path: tuple[str, ...]) -> int:
    """tomllib keeps no positions, so each place that spells the key is renamed in turn."""
    if not path:
        return 1
    *parents, key = path
    places = re.finditer(rf"(?<![\w-]){re.escape(key)}(?=[\"']?[ \t]*[=.\]])", text)
    for place in islice(places, _PLACES_TRIED):
        try:
            table = tomllib.loads(text[: place.start()] + _MARK + text[place.end() :])
            for parent in parents:
                table = table[parent]
        except (ValueError, KeyError, TypeError):
            continue
        if isinstance(table, dict) and _MARK in table:
            return text.count("\n", 0, place.start()) + 1
    return _line_of(text, tuple(parents))


def write(description: Mapping[str, Any]) -> str:
    import tomlkit  # only writing needs it

    document = tomlkit.document()
    document.update(description)
    if "\n" in (guidelines := description.get("guidelines", "")):
        document["guidelines"] = tomlkit.string(guidelines, multiline=True)
    return tomlkit.dumps(document)
