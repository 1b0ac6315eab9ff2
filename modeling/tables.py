"""Stream a table as a spreadsheet saves it: any delimiter, and perhaps a title above the header."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import IO, NamedTuple

from modeling.errors import ModelingError
from modeling.text import MAX_ROW, ROW_TOO_LONG, lines

DELIMITERS = ",;\t|"
TITLE_LINES = 30
_LINES_IN_A_ROW = 500
_OPEN_QUOTE = 'A quote is not closed where its cell ends. Inside a cell, write "" for ".'

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW + 1))


@lru_cache(maxsize=1024)
def field_name(written: str) -> str:
    """`Image ID`, `image_id` and `imageId` are one name."""
    return re.sub(r"[\W_]+", "", written).lower()


class TableRow(NamedTuple):
    """Its first line, and either a cell for each column or why it cannot be read."""

    line: int
    cells: dict[str, str]
    problem: str = ""


@dataclass(frozen=True)
class Table:
    header_line: int
    delimiter: str
    columns: list[str]
    body: Iterator[tuple[int, str]]

    def rows(self, is_comment: Callable[[str], bool] = lambda _: False) -> Iterator[TableRow]:
        """Without blank rows, repeats of the header or a Markdown fence. It can be read once."""
        width, names = len(self.columns), named(self.columns)
        for line, cells in self._split(is_comment):
            if isinstance(cells, str):
                yield TableRow(line, {}, cells)
            elif len(filled := _trimmed(cells)) > width:
                problem = (
                    f"The row has {len(cells)} cells, and the header {width}. "
                    f"Put a text that holds {self.delimiter!r} in double quotes."
                )
                yield TableRow(line, {}, problem)
            elif filled not in ([], self.columns, ["```"]):
                yield TableRow(line, dict(zip(names, cells + [""] * width, strict=False)))

    def _split(self, is_comment: Callable[[str], bool]) -> Iterator[tuple[int, list[str] | str]]:
        """A quote that is never closed costs one row: the lines that it took are read again."""
        again: deque[tuple[int, str]] = deque()
        taken: list[tuple[int, str]] = []

        def feed() -> Iterator[str]:
            length = 0
            while len(taken) < _LINES_IN_A_ROW:
                if (line := again.popleft() if again else next(self.body, None)) is None:
                    return
                if taken or not is_comment(line[1]):
                    taken.append(line)
                    if (length := length + len(line[1])) > MAX_ROW:
                        raise csv.Error
                    yield line[1]

        while True:
            taken.clear()
            rows = csv.reader(feed(), delimiter=self.delimiter, skipinitialspace=True, strict=True)
            try:
                if (cells := next(rows, None)) is None:
                    return
                yield taken[0][0], cells
            except csv.Error:
                (number, line), *later = taken
                again.extendleft(reversed(later))
                yield number, ROW_TOO_LONG if len(line) > MAX_ROW else _OPEN_QUOTE


def find_table(
    text: IO[str], is_header: Callable[[list[str]], bool], skip: int = 0
) -> Table | None:
    """The table below the first line, after `skip` lines, whose cells `is_header` accepts."""
    numbered = enumerate(lines(text), 1)
    for number, line in islice(numbered, skip, TITLE_LINES):
        splits = {each: _cells(line[:10_000], each) for each in DELIMITERS}
        # The most columns first: left whole, "post,id" would read as "post id".
        for delimiter in sorted(splits, key=lambda each: -len(splits[each])):
            if is_header(columns := _trimmed(splits[delimiter])):
                check_unique(columns)
                return Table(number, delimiter, columns, numbered)
    return None


def read_table(
    text: str, name: str, is_header: Callable[[set[str]], bool], needs: str
) -> list[dict[str, str]]:
    """A small table's stripped cells, by `field_name`. One bad row refuses all of it."""
    if "\0" in text:
        raise ModelingError(f"{name} is not a CSV file.")
    table = find_table(io.StringIO(text, None), lambda names: is_header({*map(field_name, names)}))
    if table is None:
        raise ModelingError(f"{name} needs a header with the columns {needs}.")
    rows = []
    for line, cells, problem in table.rows():
        if problem:
            raise ModelingError(f"{name}, line {line}: {problem}")
        rows.append({field_name(column): cell.strip() for column, cell in cells.items()})
    return rows


def named(columns: list[str]) -> list[str]:
    """A column without a heading goes by its number."""
    return [name or f"column {number}" for number, name in enumerate(columns, 1)]


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _trimmed(cells: list[str]) -> list[str]:
    stripped = [cell.strip() for cell in cells]
    while stripped and not stripped[-1]:
        stripped.pop()
    return stripped


def check_unique(columns: list[str]) -> None:
    counts = Counter(map(field_name, columns))
    for column in columns:
        if field_name(column) and counts[field_name(column)] > 1:
            raise ModelingError(f"Two columns are named {column}. Rename or remove one.")
