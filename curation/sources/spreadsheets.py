"""Stream the sheets of an Excel or OpenDocument workbook, with every cell as text."""

import datetime
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

from curation.sources.folders import File
from curation.sources.limits import FREE_BYTES, MAX_EXPANSION
from pairveil.core.errors import UserError

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".numbers")
# The rows that are not blank, each with its number.
Rows = Iterator[tuple[int, list[str]]]
_MAX_ROWS, _MAX_COLUMNS = 1_048_576, 16_384
_TABLE, _TEXT, _OFFICE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "text", "office")
)
_DAMAGED = "The spreadsheet is damaged. Save it again, as .xlsx or CSV."

# It warns of styles and extensions, which are not read.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


def read_sheets(file: File) -> Iterator[tuple[str, Rows]]:
    with file.open() as raw, zipfile.ZipFile(raw) as packed:
        size = sum(each.file_size for each in packed.infolist())
        if size > (allowed := FREE_BYTES + MAX_EXPANSION * file.folder.size(file.name)):
            raise UserError(f"It unpacks to over {allowed:,} bytes. Unpack it, or save it as CSV.")
        if "xl/workbook.xml" in packed.namelist():
            yield from ((sheet.title, _rows(sheet)) for sheet in _workbook(raw).worksheets)
        elif "content.xml" in packed.namelist():
            with packed.open("content.xml") as content:
                for title, rows in groupby(_open_document(content), itemgetter(0)):
                    yield title, map(itemgetter(1), rows)
        elif file.suffix in SPREADSHEETS:
            raise UserError("This kind of spreadsheet cannot be read. Save it as .xlsx or CSV.")
        else:
            raise UserError("It is a zip inside a zip or folder. Import it by itself.")


def _open_document(content: IO[bytes]) -> Iterator[tuple[str, tuple[int, list[str]]]]:
    """Each row with its sheet's title. A row that is repeated comes once."""
    from defusedxml.ElementTree import ParseError, iterparse

    title, number = "", 1
    try:
        for event, node in iterparse(content, ("start", "end")):
            if (event, node.tag) == ("start", f"{_TABLE}table"):
                title, number = node.get(f"{_TABLE}name", ""), 1
            elif (event, node.tag) == ("end", f"{_TABLE}table-row"):
                values: list[str] = []
                for cell in node:
                    repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                    values += [_cell_text(cell)] * min(repeats, _MAX_COLUMNS - len(values))
                if cells := _cells(values):
                    yield title, (number, cells)
                number += int(node.get(f"{_TABLE}number-rows-repeated", 1))
                node.clear()
    except (ParseError, ValueError, RecursionError):
        raise UserError(_DAMAGED) from None


def _cell_text(cell: Any) -> str:
    """A number's value, whatever separators it is shown with."""
    value = cell.get(f"{_OFFICE}value") or cell.get(f"{_OFFICE}boolean-value")
    return str(value or "\n".join(map(_inner_text, cell.findall(f"{_TEXT}p"))))


def _inner_text(node: Any) -> str:
    spaces = " " * min(int(node.get(f"{_TEXT}c", 1)), 100)
    own = {f"{_TEXT}s": spaces, f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}.get(node.tag)
    return own or (node.text or "") + "".join(_inner_text(x) + (x.tail or "") for x in node)


def _workbook(raw: IO[bytes]) -> Any:
    import openpyxl

    try:
        return openpyxl.load_workbook(raw, read_only=True, data_only=True, keep_links=False)
    except Exception:  # The library raises almost any type for a damaged file.
        raise UserError(_DAMAGED) from None


def _rows(sheet: Any) -> Rows:
    # Some programs state a sheet's size wrongly.
    sheet.reset_dimensions()
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > _MAX_ROWS:
                raise ValueError
            if cells := _cells(values):
                yield number, cells
    except Exception:
        raise UserError(_DAMAGED) from None


def _cells(values: Sequence[Any]) -> list[str]:
    cells = list(map(_text, values))
    while cells and not cells[-1]:
        cells.pop()
    return cells if any(map(str.strip, cells)) else []


def _text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, float):
        # In capitals, as a CSV has it, so that a rounded id is refused.
        return str(value).removesuffix(".0").upper()
    return "" if value is None else str(value)
