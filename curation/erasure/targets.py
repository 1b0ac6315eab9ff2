"""What a person asks to erase, as typed or as listed in a file."""

import csv
import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import IO, NamedTuple

from curation.sources.items import field_name
from curation.sources.text import decode
from pairveil.errors import UserError

MAX_LIST_BYTES = 16 * 1024 * 1024


class Kind(StrEnum):
    RECORD = "record"
    AUTHOR = "author"
    IMAGE = "image"
    # The author of the record that has this source id.
    AUTHOR_OF = "author of"


class Target(NamedTuple):
    kind: Kind
    value: str
    # How a message refers to it. Never an author's name.
    where: str
    source: str = ""


_SOURCE = "source"
_COLUMNS = {
    **dict.fromkeys(("sourceid", "imageid", "id", "postid", "photoid", "permalink"), Kind.RECORD),
    **dict.fromkeys(("author", "username"), Kind.AUTHOR),
    **dict.fromkeys(("image", "sha256", "imagesha256"), Kind.IMAGE),
}
_PREFIXED = re.compile(r"(record|author|image)\s*:\s*(.+)", re.IGNORECASE)
_PROFILE = re.compile(r"(?:(?:https?://)?[\w.]*reddit\.com)?/?(?:u|user)/([\w-]+)/?", re.IGNORECASE)
_DELIMITERS = ",;\t|"
_TITLE_LINES = 10


def typed(kind: Kind, values: Iterable[str], source: str = "") -> list[Target]:
    return [
        _target(kind, value, f"author {number}" if kind == Kind.AUTHOR else value.strip(), source)
        for number, value in enumerate(values, 1)
        if value.strip()
    ]


def from_file(
    file: IO[bytes], name: str, source: str = "", kind: Kind = Kind.RECORD
) -> list[Target]:
    """Read one target a line, or a table whose header says what each column holds."""
    content = file.read(MAX_LIST_BYTES + 1)
    if len(content) > MAX_LIST_BYTES:
        raise UserError(f"{name} is over {MAX_LIST_BYTES:,} bytes. Split it.")
    text = decode(content)
    if "\0" in text:
        raise UserError(f"{name} is not plain text. Save it as text or CSV.")
    lines = [
        "" if line.lstrip().startswith("#") else line.strip(" \ufeff")
        for line in re.split(r"\r\n|\r|\n", text)
    ]
    try:
        targets = list(
            _from_table(lines, name, source, kind) or _from_lines(lines, name, source, kind)
        )
    except csv.Error:
        raise UserError(f"{name} cannot be read as a list. Give one source id a line.") from None
    if not targets:
        raise UserError(f"{name} lists nothing. Give one source id a line.")
    return targets


def _target(kind: Kind, value: str, where: str, source: str) -> Target:
    value = value.strip()
    if kind == Kind.AUTHOR and (profile := _PROFILE.fullmatch(value)):
        value = profile[1]
    return Target(kind, value, where, source)


def _from_lines(lines: list[str], name: str, source: str, kind: Kind) -> Iterator[Target]:
    for number, line in enumerate(lines, 1):
        where, value = f"{name}, line {number}", line.strip().rstrip(_DELIMITERS)
        if len(value) > 1 and value[0] == value[-1] == '"':
            value = value[1:-1].replace('""', '"')
        if prefixed := _PREFIXED.fullmatch(value):
            yield _target(Kind(prefixed[1].lower()), prefixed[2], where, source)
        elif value.strip():
            yield _target(Kind.AUTHOR if _PROFILE.fullmatch(value) else kind, value, where, source)


def _from_table(lines: list[str], name: str, source: str, kind: Kind) -> Iterator[Target] | None:
    for position, line in enumerate(lines[:_TITLE_LINES]):
        delimiter = max(_DELIMITERS, key=line.count)
        header = [field_name(cell) for cell in next(csv.reader([line], delimiter=delimiter), [])]
        if _COLUMNS.keys() & header:
            rows = _rows(lines, position + 1, delimiter, name)
            return (each for row in rows for each in _from_row(*row, header, source, kind))
    return None


def _rows(
    lines: list[str], start: int, delimiter: str, name: str
) -> Iterator[tuple[str, list[str]]]:
    # A quote that is never closed would swallow the rest of the list, so it is an error.
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    for cells in reader:
        yield f"{name}, line {start + reader.line_num}", [cell.strip() for cell in cells]


def _from_row(
    where: str, cells: list[str], header: list[str], source: str, kind_of_ids: Kind
) -> Iterator[Target]:
    if any(cells[len(header) :]):
        raise UserError(f"{where} has more columns than the header. Quote values with commas.")
    row = {column: cell for column, cell in zip(header, cells, strict=False) if cell}
    named = {_COLUMNS[column]: row[column] for column in reversed(_COLUMNS) if column in row}
    # A table of records may well show their authors; that must not widen the erasure.
    if len(named) > 1:
        raise UserError(
            f"{where} names {' and '.join(sorted(named))}, so it is unclear which to erase. "
            "Fill one of these columns in each row."
        )
    if row and not named:
        raise UserError(f"{where} names nothing to erase. Fill in its id, or remove the line.")
    for kind, value in named.items():
        yield _target(
            kind_of_ids if kind == Kind.RECORD else kind, value, where, row.get(_SOURCE, source)
        )
