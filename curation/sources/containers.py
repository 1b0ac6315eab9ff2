"""Read a file's items by what it holds, whatever its name ends in."""

from collections.abc import Callable, Iterator
from typing import IO

from curation.rows import Refusal
from curation.sources import json_files
from curation.sources.folders import READ_ERRORS, File, cause_of
from curation.sources.items import Fields, Item
from curation.sources.parquet_files import read_parquet
from modeling.errors import ModelingError
from modeling.tables import find_table
from modeling.text import open_text
from pairveil.core.errors import UserError

_OTHER_FILES = {
    b"PK\x03\x04": "It is a zip inside a zip or folder. Import it by itself.",
    b"\xd0\xcf\x11\xe0": "It is an Excel workbook. Save the sheet as CSV.",
    b"\x1f\x8b": "It is packed with gzip. Unpack it first.",
    b"7z\xbc\xaf": "It is a 7z archive. Unpack it, or pack it as a zip.",
    b"Rar!": "It is a RAR archive. Unpack it, or pack it as a zip.",
    b"version https://git-lfs": "It is only a Git LFS pointer. Run `git lfs pull` first.",
}


def read_items(
    file: File, is_header: Callable[[Fields], bool] = lambda _: False
) -> Iterator[Item | Refusal]:
    """`is_header` picks out a table's header. Raises UserError where the file cannot be read."""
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
        with file.open() as raw:
            text = open_text(raw)
            if (layout := json_files.layout(text)) == "lines":
                yield from json_files.read_lines(text, file.name)
            elif layout == "document" and file.suffix not in (".csv", ".tsv"):
                yield from json_files.read_document(text, file.name)
            else:
                yield from _read_table(text, file.name, is_header)
    except ModelingError as error:
        raise UserError(str(error)) from None
    except READ_ERRORS as error:
        raise UserError(f"The file cannot be read. {cause_of(error)}.") from None


def _read_table(
    text: IO[str], name: str, is_header: Callable[[Fields], bool]
) -> Iterator[Item | Refusal]:
    table = find_table(text, lambda columns: is_header(Fields(dict.fromkeys(columns))))
    if table is None:
        raise UserError(
            "It is not JSON, Parquet or a zip, and has no header that Pairveil knows. "
            "JSON must begin with { or [, with no comment or fence before it. "
            "A CSV needs the columns photoid and privacy, or file and caption."
        )
    for line, cells, problem in table.rows():
        where = f"{name}, line {line}"
        yield Refusal(where, problem) if problem else Item(where, Fields(cells), in_table=True)
