"""Read a file's items by what it holds, whatever its name ends in."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import IO

from curation.images.preparing import SUFFIXES
from curation.rows import Refusal, Unused
from curation.sources import json_files
from curation.sources.folders import READ_ERRORS, File, cause_of
from curation.sources.items import Fields, Item
from curation.sources.parquet_files import read_parquet
from curation.sources.spreadsheets import SPREADSHEETS, read_sheets
from modeling.errors import ModelingError
from modeling.tables import TITLE_LINES, check_unique, find_table, named
from modeling.text import lines
from pairveil.core.errors import UserError

_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "It is an old Excel workbook, or has a password. Save it as .xlsx or CSV.",
    b"\x1f\x8b": "It is packed with gzip. Unpack it first.",
    b"7z\xbc\xaf": "It is a 7z archive. Unpack it, or pack it as a zip.",
    b"Rar!": "It is a RAR archive. Unpack it, or pack it as a zip.",
    b"version https://git-lfs": "It is only a Git LFS pointer. Run `git lfs pull` first.",
}
_IMAGE_CELL = re.compile(rf"""\w({"|".join(map(re.escape, SUFFIXES))})"? *([,;\t|]|$)""", re.I)
NO_HEADER = (
    "It has no header that names a column of images. Put the columns' names, such as file and "
    "caption, above the first row."
)
IsHeader = Callable[[Fields], bool]


def read_items(file: File, *is_header: IsHeader) -> Iterator[Item | Refusal]:
    """Raises UserError where the file cannot be read."""
    return (each for each in read_all(file, *is_header) if not isinstance(each, Unused))


def read_all(file: File, *is_header: IsHeader) -> Iterator[Item | Refusal | Unused]:
    """The first of `is_header` that accepts one of a table's top lines picks out its header."""
    try:
        with file.open() as raw:
            start = raw.read(64)
        if not start:
            raise UserError("The file is empty.")
        for signature, advice in _OTHER_FILES.items():
            if start.startswith(signature):
                raise UserError(advice)
        if start.startswith(b"PAR1"):
            yield from read_parquet(file)
            return
        if start.startswith(b"PK\x03\x04"):
            yield from _read_sheets(file, is_header)
            return
        with file.open() as raw:
            text = file.read_as_text(raw)
            if (layout := json_files.layout(text)) == "lines":
                yield from json_files.read_lines(text, file.name)
            elif layout == "document" and file.suffix not in (".csv", ".tsv"):
                yield from json_files.read_document(text, file.name)
            else:
                yield from _read_table(text, file, is_header)
    except ModelingError as error:
        raise UserError(str(error)) from None
    except UnicodeError:
        raise UserError(f"It is not in {file.folder.encoding}.", flag="--encoding") from None
    except READ_ERRORS as error:
        raise UserError(f"The file cannot be read. {cause_of(error)}.") from None


def _read_table(
    text: IO[str], file: File, is_header: tuple[IsHeader, ...]
) -> Iterator[Item | Refusal]:
    top = [line[:10_000] for line in islice(lines(text), TITLE_LINES)]
    for fits, skip in _ways(is_header, top):
        text.seek(0)
        if table := find_table(text, fits, skip):
            break
    else:
        if file.suffix in (".json", ".jsonl", ".ndjson"):
            raise UserError("JSON must begin with { or [, with no comment or fence before it.")
        if file.suffix in SPREADSHEETS:
            raise UserError("The spreadsheet is damaged. Save the sheet as CSV.")
        raise UserError(NO_HEADER)
    for line, cells, problem in table.rows():
        where = f"{file.name}, line {line}"
        yield Refusal(where, problem) if problem else Item(where, Fields(cells), in_table=True)


def _read_sheets(file: File, is_header: tuple[IsHeader, ...]) -> Iterator[Item | Refusal | Unused]:
    passed, found = [], False
    for title, rows in read_sheets(file):
        top, sheet = list(islice(rows, TITLE_LINES)), f"{file.name}, sheet {title}"
        ways = _ways(is_header, ["\t".join(cells) for _, cells in top])
        at = next((n for fits, skip in ways for n in range(skip, len(top)) if fits(top[n][1])), -1)
        if at < 0:
            passed += [Unused(sheet, NO_HEADER)] if top else []
            continue
        check_unique(columns := top[at][1])
        for number, cells in chain(top[at + 1 :], rows):
            if cells != columns:
                names = named(columns + [""] * (len(cells) - len(columns)))
                values = dict(zip(names, cells + [""] * len(columns), strict=False))
                yield Item(f"{sheet}, row {number}", Fields(values, listed_in=title), in_table=True)
        found = True
    if not found:
        raise UserError(NO_HEADER)
    yield from passed


def _ways(
    is_header: tuple[IsHeader, ...], top: list[str]
) -> Iterator[tuple[Callable[[list[str]], bool], int]]:
    """Tests for a header, each with the number of lines to pass over first."""
    for fits in is_header:
        yield (lambda names, fits=fits: fits(Fields(dict.fromkeys(names)))), 0  # type: ignore[misc]
    # Whatever the columns are called, their names stand above the first image's.
    filled = [number for number, line in enumerate(top) if line.strip(',;\t|" \n')]
    first = next((n for n, number in enumerate(filled) if _IMAGE_CELL.search(top[number])), 0)
    if first:
        yield (
            lambda names: len(names) > 1 and not any(map(_IMAGE_CELL.search, names)),
            filled[first - 1],
        )
