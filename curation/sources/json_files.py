"""Stream the objects of a JSON file: one a line, in an array, or in a wrapper's list."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from curation.rows import Refusal
from curation.sources.folders import File
from curation.sources.items import Fields, Item
from curation.sources.limits import MAX_NESTING, MAX_ROW, ROW_TOO_LONG, TOO_DEEP
from curation.sources.text import lines, open_text
from pairveil.core.errors import UserError

LIST_KEYS = ("data", "questions", "annotations", "records", "rows", "items")
_FIRST_LINES = 10
_CHUNK = 65_536
_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


def layout(file: File) -> str:
    """Whether the file holds "lines", a "document", or no JSON at all (blank)."""
    with open_text(file) as text:
        filled = filter(str.strip, lines(text))
        first = next(filled, "").strip()
        later = [_is_row(line) for line in islice(filled, _FIRST_LINES)]
    if _is_row(first):
        return "lines"
    # In a list with one row a line, only the last row has no comma after it.
    if any(later) and (sum(later) > 1 or later[-1]):
        return "lines"
    return "document" if first.startswith(("{", "[")) else "lines" if any(later) else ""


def _is_row(line: str) -> bool:
    try:
        value = _DECODER.decode(line) if line.startswith("{") else None
    except (ValueError, RecursionError):
        return False
    if not isinstance(value, dict):
        return False
    return "datapoint" in value or not any(isinstance(value.get(key), list) for key in LIST_KEYS)


def read_lines(file: File) -> Iterator[Item | Refusal]:
    with open_text(file) as text:
        for number, line in enumerate(lines(text), 1):
            where = f"{file.name}, line {number}"
            if len(line) > MAX_ROW:
                yield Refusal(where, ROW_TOO_LONG)
            elif line := line.strip():
                try:
                    yield _item(where, _DECODER.decode(line.removesuffix(",")), line, {})
                except (ValueError, RecursionError) as error:
                    yield Refusal(where, _explain(error))


def read_document(file: File) -> Iterator[Item | Refusal]:
    with open_text(file) as text:
        stream = _Stream(text)
        try:
            for number, (line, value, written, header) in enumerate(_rows(stream), 1):
                yield _item(f"{file.name}, item {number} (line {line})", value, written, header)
        except (ValueError, RecursionError, UserError) as error:
            reason = f"{_explain(error)} Nothing after it was read."
            yield Refusal(f"{file.name}, line {stream.line}", reason)


def _item(where: str, value: Any, written: str, header: dict[str, Any]) -> Item | Refusal:
    if not isinstance(value, dict):
        return Refusal(where, "The row must be a JSON object, written in { }.")
    if written.count("{") + written.count("[") > MAX_NESTING and _is_too_deep(value):
        return Refusal(where, TOO_DEEP)
    return Item(where, Fields(value), header)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for values in inner for each in values if isinstance(each, dict | list)]
    return bool(level)


def _explain(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"This is not valid JSON ({error.msg.removesuffix(' at')}). Mend or remove it."
    if isinstance(error, ValueError):
        return "The row holds a number that is too long. Put it in quotes."
    return TOO_DEEP if isinstance(error, RecursionError) else str(error)


class _Stream:
    """A window on the text, which knows its line number and never holds more than one row."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self._window, self._at = text, "", 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is not white space; blank at the end."""
        while True:
            self._move_to(_SPACE.match(self._window, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._window) or not self._widen():
                return self._window[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> tuple[Any, str]:
        """The next value, and how it was written."""
        if not self.peek():
            raise UserError("The file ends too early. Copy it again.")
        while True:
            try:
                value, end = _DECODER.raw_decode(self._window, self._at)
            except json.JSONDecodeError as error:
                if not (_may_be_cut(error) and self._widen()):
                    self._move_to(error.pos)
                    raise
            else:
                # A number at the window's edge may go on beyond it.
                if end + 3 < len(self._window) or not self._widen():
                    written = self._window[self._at : end]
                    self._move_to(end)
                    return value, written

    def _move_to(self, place: int) -> None:
        self.line += self._window.count("\n", self._at, place)
        self._at = place

    def _widen(self) -> bool:
        held = len(self._window) - self._at
        if held > MAX_ROW:
            raise UserError(ROW_TOO_LONG)
        if more := self._text.read(min(max(_CHUNK, held), MAX_ROW + 1 - held)):
            self._window, self._at = self._window[self._at :] + more, 0
        return bool(more)


def _may_be_cut(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or len(error.doc) - error.pos < 16


_Found = tuple[int, Any, str, dict[str, Any]]


def _rows(stream: _Stream) -> Iterator[_Found]:
    while stream.peek():
        line = stream.line
        if stream.take("["):
            yield from _listed(stream, {})
        elif stream.take("{"):
            yield from _wrapper_or_row(stream, line)
        else:
            yield line, *stream.value(), {}
        stream.take(",")


def _listed(stream: _Stream, header: dict[str, Any]) -> Iterator[_Found]:
    while not stream.take("]"):
        yield stream.line, *stream.value(), header
        stream.take(",")


def _wrapper_or_row(stream: _Stream, line: int) -> Iterator[_Found]:
    members: dict[str, Any] = {}
    parts, length, is_wrapper = ["{"], 0, False
    while not stream.take("}"):
        name, _ = stream.value()
        if not isinstance(name, str) or not stream.take(":"):
            raise UserError("This is not valid JSON (a name and a colon are missing). Mend it.")
        if name in LIST_KEYS and stream.take("["):
            is_wrapper = True
            yield from _listed(stream, members)
        else:
            members[name], written = stream.value()
            parts.append(written)
            if (length := length + len(name) + len(written)) > MAX_ROW:
                raise UserError(ROW_TOO_LONG)
        stream.take(",")
    if not is_wrapper:
        yield line, members, "".join(parts), {}
