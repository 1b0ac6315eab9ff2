"""Stream the sheets of an Excel workbook, with every cell as text."""

import datetime
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO, Any

from curation.sources.folders import File
from curation.sources.limits import FREE_BYTES, MAX_EXPANSION
from pairveil.core.errors import UserError

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".numbers")
# The rows that are not blank, each with its number.
Rows = Iterator[tuple[int, list[str]]]
_MAX_ROWS = 1_048_576
_DAMAGED = "The spreadsheet is damaged. Save it again, as .xlsx or CSV."

# It warns of styles and extensions, which are not read.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


def read_sheets(file: File) -> Iterator[tuple[str, Rows]]:
    with file.open() as raw:
        with zipfile.ZipFile(raw) as packed:
            size = sum(each.file_size for each in packed.infolist())
            is_excel = "xl/workbook.xml" in packed.namelist()
        if not is_excel:
            if file.suffix in SPREADSHEETS:
                raise UserError("This kind of spreadsheet cannot be read. Save it as .xlsx or CSV.")
            raise UserError("It is a zip inside a zip or folder. Import it by itself.")
        if size > (allowed := FREE_BYTES + MAX_EXPANSION * file.folder.size(file.name)):
            raise UserError(f"It unpacks to over {allowed:,} bytes. Save the sheet as CSV.")
        for sheet in _workbook(raw).worksheets:
            yield sheet.title, _rows(sheet)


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
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, float):
        # In capitals, as a CSV has it, so that a rounded id is refused.
        return str(value).removesuffix(".0").upper()
    return "" if value is None else str(value)
