"""Stream a table as a spreadsheet saves it: any delimiter, and perhaps a title above the header."""

import csv
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from curation.rows import Refusal
from curation.sources.items import Fields, Item, field_name
from curation.sources.limits import MAX_ROW, ROW_TOO_LONG
from curation.sources.text import Readable, lines, open_text
from pairveil.core.errors import UserError

DELIMITERS = ",;\t|"
_TITLE_LINES = 30
_LINES_IN_A_ROW = 500

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW + 1))


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def read_table(file: Readable, is_header: Callable[[Fields], bool]) -> Iterator[Item | Refusal]:
    if header := find_header(file, is_header):
        return read_rows(file, header)
    raise UserError(
        "It is not JSON, Parquet or a zip, and has no header that Pairveil knows. "
        "JSON must begin with { or [, with no comment or fence before it. "
        "A CSV needs the columns photoid and privacy, or file and caption."
    )


def read_rows(
    file: Readable, header: Header, is_comment: Callable[[str], bool] = lambda _: False
) -> Iterator[Item | Refusal]:
    """`is_comment` is asked about each line that would begin a row."""
    with open_text(file) as text:
        body = islice(enumerate(lines(text), 1), header.line, None)
        for number, cells in _records(body, header.delimiter, is_comment):
            where = f"{file.name}, line {number}"
            if isinstance(cells, str):
                yield Refusal(where, cells)
            elif "".join(cells[len(header.names) :]).strip():
                yield Refusal(
                    where,
                    f"The row has {len(cells)} cells, and the header {len(header.names)}. "
                    f"Put a text that holds {header.delimiter!r} in double quotes.",
                )
            elif "".join(cells).strip() and _trimmed(cells) != header.names:
                values = dict.fromkeys(header.names) | dict(zip(header.names, cells, strict=False))
                yield Item(where, Fields(values), in_table=True)


def find_header(file: Readable, is_header: Callable[[Fields], bool]) -> Header | None:
    with open_text(file) as text:
        first_lines = [line[:10_000] for line in islice(lines(text), _TITLE_LINES)]
    for number, line in enumerate(first_lines, 1):
        # The delimiter that gives the most columns first: unsplit, "post,id" reads as "post id".
        splits = [(each, _cells(line, each)) for each in DELIMITERS]
        for delimiter, names in sorted(splits, key=lambda split: -len(split[1])):
            if is_header(Fields(dict.fromkeys(names := _trimmed(names)))):
                _check_unique(names)
                return Header(number, delimiter, names)
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _trimmed(cells: list[str]) -> list[str]:
    names = [cell.strip() for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _check_unique(names: list[str]) -> None:
    known = [field_name(name) for name in names]
    for name, key in zip(names, known, strict=True):
        if key and known.count(key) > 1:
            raise UserError(f"Two columns are named {name}. Rename or remove one.")


def _records(
    numbered: Iterator[tuple[int, str]], delimiter: str, is_comment: Callable[[str], bool]
) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's first line, and its cells or what is wrong with it.

    A quote that is never closed costs one row: the lines that it swallowed are read again.
    """
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        length = 0
        while len(taken) < _LINES_IN_A_ROW:
            if (line := again.popleft() if again else next(numbered, None)) is None:
                return
            if not taken and is_comment(line[1]):
                continue
            taken.append(line)
            if (length := length + len(line[1])) > MAX_ROW:
                raise csv.Error
            yield line[1]

    while True:
        taken.clear()
        reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            if (cells := next(reader, None)) is None:
                return
            yield taken[0][0], cells
        except csv.Error:
            (number, line), *swallowed = taken
            again.extendleft(reversed(swallowed))
            quoting = 'A quote is not closed where its cell ends. Inside a cell, write "" for ".'
            yield number, ROW_TOO_LONG if len(line) > MAX_ROW else quoting
