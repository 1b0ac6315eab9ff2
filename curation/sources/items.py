"""One object or table row of a file, before a format makes a record of it."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from modeling.tables import field_name
from pairveil.core.errors import UserError

_SPREADSHEET_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")
_WHOLE_NUMBER = re.compile(r"\d+[.,]0")
_PACKED = re.compile(r"""\[\s*['"{\]]|\{\s*['"]""")
_MAX_PACKED = 10_000
_TRUTHS = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}


class Fields:
    """A JSON object or a table row. Names match whatever their case, and text stays text."""

    def __init__(self, values: Any, called: str = "The row", listed_in: str = "") -> None:
        """`listed_in` is the key under which a JSON document lists it."""
        if not isinstance(values, dict):
            raise UserError(f"{called} must be a JSON object, written in {{ }}.")
        self.written: dict[str, Any] = values
        self.listed_in = listed_in
        self._values = {field_name(name): value for name, value in values.items()}

    @property
    def names(self) -> list[str]:
        return list(self.written)

    def has(self, *names: str) -> bool:
        """Whether any of these is there, even if blank."""
        return not self._values.keys().isdisjoint(map(field_name, names))

    def get(self, *names: str) -> Any:
        """The first of these that is not blank."""
        for name in names:
            value = self._values.get(field_name(name))
            if value is not None and value != "":
                return value
        return None

    def inner(self, name: str) -> "Fields":
        return Fields(self.get(name) or {}, name)

    def text(self, *names: str) -> str:
        value = self.get(*names)
        return value if type(value) is str else as_text(value, names[0])

    def required(self, *names: str) -> str:
        if text := self.text(*names).strip():
            return text
        raise UserError(f"The row has no {names[0]}. Fill it in.")

    def id(self, *names: str) -> str:
        if _SPREADSHEET_NUMBER.fullmatch(text := self.required(*names)):
            raise UserError(
                f"A spreadsheet has rounded the {names[0]} to {text}. "
                "Take the ids from the original again, into a column formatted as text."
            )
        # pandas writes 50211 as 50211.0 where its column has a gap.
        return text[:-2] if _WHOLE_NUMBER.fullmatch(text) else text

    def texts(self, *names: str, key: str = "") -> list[str]:
        """A list of texts, or of objects that hold the text under `key`."""
        given = self.get(*names)
        if given is None:
            return []
        listed = given if isinstance(given, list) else [given]
        values = (each.get(key, each) if isinstance(each, dict) else each for each in listed)
        return [text for each in values if (text := as_text(each, names[0])).strip()]

    def flag(self, name: str) -> bool | None:
        value = self.get(name)
        word = str(value).strip().lower().removesuffix(".0")
        if value is not None and word not in _TRUTHS:
            raise UserError(f"{name} must be true or false.")
        return _TRUTHS.get(word)


def unpacked(value: Any) -> Any:
    """A cell may hold a list or an object, as JSON or as Python prints it."""
    if isinstance(value, str) and _PACKED.match(value):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
        if value.count(",") < _MAX_PACKED:
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return json.loads(json.dumps(ast.literal_eval(value)))
    return value


def as_text(value: Any, name: str) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, float) and value != value:  # how pandas writes a blank
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    raise UserError(f"{name} must be text, written in quotes.")


@dataclass(frozen=True)
class Item:
    where: str
    fields: Fields
    # What the file says of itself before its list of rows.
    header: Mapping[str, Any] = field(default_factory=dict)
    in_table: bool = False
