"""Stream the rows of a JSON document of any size, with ijson."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate
from typing import IO, Any

import ijson

from curation.sources.limits import MAX_NESTING, NUMBER_TOO_LONG, TOO_DEEP
from modeling.text import MAX_ROW, ROW_TOO_LONG
from pairveil.core.errors import UserError

LIST_KEYS = ("data", "questions", "annotations", "records", "rows", "items")
_CHUNK = 65_536
_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+(?:"|\\?\Z))', re.DOTALL)
# What Python and people write between strings and ijson rejects, and what it becomes.
_REPAIRS = (
    (re.compile("\ufeff"), ""),
    # ijson crashes on a whole number that Python will not convert.
    (re.compile(r"(?<![\d.])\d{4000,}+(?![.eE])"), r"\g<0>.0"),
    (re.compile(r"NaN|-?Infinity"), "null"),
    (re.compile(r",(?=\s*+[\]}])"), ""),
    (re.compile(r"([\]}])(?=\s*+[\[{])"), r"\1,"),
)
# Decoded text never holds half of a surrogate pair, so one can mark where a string stood.
_MARK = "\ud800"
# A row's first line, its value, the members that stand before its list, and that list's key.
Found = tuple[int, Any, dict[str, Any], str]


def is_listed_image(value: Any) -> bool:
    """COCO lists rows under `images`, where other files have one row's pictures."""
    return isinstance(value, dict) and ("file_name" in value or "filename" in value)


def is_annotation_of_task(value: Any) -> bool:
    """Label Studio's. A file may hold a single task, whose annotations are not its rows."""
    return isinstance(value, dict) and isinstance(value.get("result"), list)


# Lists that hold either rows or parts of one row, and what tells a row.
_LISTS_ROWS = {"images": is_listed_image, "annotations": lambda x: not is_annotation_of_task(x)}


class Document:
    """Arrays of rows, objects that hold such an array under one of LIST_KEYS, or single rows."""

    def __init__(self, text: IO[str]) -> None:
        # Where the latest object began.
        self.line = 1
        self._row_length = 0
        self._events = self._parse(text)

    def rows(self) -> Iterator[Found]:
        next(self._events)
        for event, value in self._until("end_array"):
            if event == "start_array":
                yield from self._listed({}, "")
            elif event == "start_map":
                yield from self._wrapper_or_row()
            else:
                yield self.line, value, {}, ""
        # Anything after a bracket that closes nothing is an error.
        next(self._events, None)

    def _listed(self, header: dict[str, Any], key: str) -> Iterator[Found]:
        for event, value in self._until("end_array"):
            self._row_length = 0
            yield self.line, self._value(event, value, 1), header, key

    def _wrapper_or_row(self) -> Iterator[Found]:
        members: dict[str, Any] = {}
        line, is_wrapper, self._row_length = self.line, False, 0
        for _, name in self._until("end_map"):
            event, value = next(self._events)
            if name in _LISTS_ROWS and event == "start_array":
                parts, length = [], self._row_length
                for found in self._listed(members, name):
                    if _LISTS_ROWS[name](found[1]):
                        is_wrapper = True
                        yield found
                    elif (length := length + self._row_length + 1) > MAX_ROW:
                        raise UserError(ROW_TOO_LONG)
                    else:
                        parts.append(found[1])
                members[name], self._row_length = parts, length
            elif name in LIST_KEYS and event == "start_array":
                is_wrapper = True
                yield from self._listed(members, name)
            else:
                members[name] = self._value(event, value, 2)
        if not is_wrapper and (members.get("annotations") != [] or "data" in members):
            yield line, members, {}, ""

    def _value(self, event: str, value: Any, depth: int) -> Any:
        if event not in ("start_map", "start_array"):
            if isinstance(value, Decimal) and value.adjusted() >= 4000:
                raise UserError(NUMBER_TOO_LONG)
            return float(value) if isinstance(value, Decimal) else value
        if depth > MAX_NESTING:
            raise UserError(TOO_DEEP)
        if event == "start_array":
            return [self._value(*each, depth + 1) for each in self._until("end_array")]
        names = (name for _, name in self._until("end_map"))
        return {name: self._value(*next(self._events), depth + 1) for name in names}

    def _until(self, end: str) -> Iterator[tuple[str, Any]]:
        return iter(self._events.__next__, (end, None))

    def _parse(self, text: IO[str]) -> Iterator[tuple[str, Any]]:
        events = ijson.sendable_list()
        parser, problem = ijson.basic_parse_coro(events), ""
        for piece, lines in _standard_json(text):
            try:
                parser.send(piece.encode())
            except ijson.JSONError as error:
                problem = str(error).partition("\n")[0].rpartition(": ")[2].rstrip(".")
            for event, value in events:
                if event == "start_map":
                    self.line = next(lines)
                self._row_length += len(value) + 1 if isinstance(value, str) else 1
                if self._row_length > MAX_ROW:
                    raise UserError(ROW_TOO_LONG)
                yield event, value
            if problem:
                raise UserError(f"Here or below, it is not valid JSON ({problem}). Mend it.")
            events.clear()
        try:
            parser.close()
        except ijson.JSONError:
            raise UserError("It is not valid JSON, as it ends too early. Copy it again.") from None


def _standard_json(text: IO[str]) -> Iterator[tuple[str, Iterator[int]]]:
    """The text in pieces, inside one array, each with the lines on which its objects begin."""
    rest, line = "[", 1
    while rest:
        chunk = text.read(_CHUNK)
        parts = _STRING.split(rest + (chunk or "]"))
        # The last string, and what follows it, may go on in the next chunk.
        whole = max(len(parts) - 2, 0) if chunk else len(parts)
        parts, rest = parts[:whole] or [""], "".join(parts[whole:])
        syntax = _MARK.join(parts[::2])
        for pattern, replacement in _REPAIRS:
            syntax = pattern.sub(replacement, syntax)
        *starts, line = accumulate((each.count("\n") for each in syntax.split("{")), initial=line)
        parts[::2], parts[1::2] = syntax.split(_MARK), map(_standard_string, parts[1::2])
        yield "".join(parts) or " ", iter(starts[1:])
        if len(rest) > MAX_ROW:
            raise UserError(ROW_TOO_LONG)


def _standard_string(written: str) -> str:
    """Escape raw line breaks. Half a surrogate pair becomes a NUL, which gets its row refused."""
    if written.isprintable() and "\\ud" not in written.lower():
        return written
    try:
        return json.dumps(re.sub("[\ud800-\udfff]", "\0", json.loads(written, strict=False)))
    except ValueError:
        return written
