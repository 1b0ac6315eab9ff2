"""Read a file's items by what it holds, whatever its name ends in."""

from collections.abc import Callable, Iterator

from curation.rows import Refusal
from curation.sources import json_files
from curation.sources.csv_files import read_table
from curation.sources.folders import READ_ERRORS, File
from curation.sources.items import Fields, Item
from curation.sources.parquet_files import read_parquet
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
        elif (layout := json_files.layout(file)) == "lines":
            yield from json_files.read_lines(file)
        elif layout == "document" and file.suffix not in (".csv", ".tsv"):
            yield from json_files.read_document(file)
        else:
            yield from read_table(file, is_header)
    except READ_ERRORS as error:
        reason = getattr(error, "strerror", None) or "It is damaged"
        raise UserError(f"The file cannot be read. {reason}.") from None
