"""What a person asks to erase, as typed or as listed in a file."""

import csv
import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import IO, NamedTuple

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
        (f"{name}, line {number}", line.strip(" \ufeff"))
        for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1)
        if line.strip(f" \ufeff{_DELIMITERS}") and not line.lstrip().startswith("#")
    ]
    try:
        targets = list(_from_table(lines, source) or _from_lines(lines, source, kind))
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


def _from_lines(lines: list[tuple[str, str]], source: str, kind: Kind) -> Iterator[Target]:
    for where, line in lines:
        value = line.strip().rstrip(_DELIMITERS)
        if len(value) > 1 and value[0] == value[-1] == '"':
            value = value[1:-1].replace('""', '"')
        if prefixed := _PREFIXED.fullmatch(value):
            yield _target(Kind(prefixed[1].lower()), prefixed[2], where, source)
        else:
            yield _target(Kind.AUTHOR if _PROFILE.fullmatch(value) else kind, value, where, source)


def _from_table(lines: list[tuple[str, str]], source: str) -> Iterator[Target] | None:
    for position, (_, line) in enumerate(lines[:_TITLE_LINES]):
        delimiter = max(_DELIMITERS, key=line.count)
        header = [re.sub(r"[\W_]", "", cell.lower()) for cell in _cells(line, delimiter)]
        if _COLUMNS.keys() & header:
            return _from_rows(lines[position + 1 :], header, delimiter, source)
    return None


def _from_rows(
    lines: list[tuple[str, str]], header: list[str], delimiter: str, source: str
) -> Iterator[Target]:
    for where, line in lines:
        cells = _cells(line, delimiter)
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
        for kind, value in named.items():
            yield _target(kind, value, where, row.get(_SOURCE, source))


def _cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]
