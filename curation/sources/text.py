"""Read text in whichever encoding it was saved."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Protocol

from curation.sources.limits import MAX_ROW

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class Readable(Protocol):
    """A file in a folder, in a zip or in memory."""

    @property
    def name(self) -> str: ...

    def open(self) -> IO[bytes]: ...


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """What neither encoding reads becomes a NUL, which gets its own row refused."""
    assert isinstance(error, UnicodeDecodeError)
    unread = error.object[error.start : error.end]
    text = unread.decode("cp1252", "replace") if error.encoding == "utf-8" else "\ufffd"
    return text.replace("\ufffd", "\0"), error.end


codecs.register_error("pairveil-windows-1252", _as_windows_1252)


@contextmanager
def open_text(file: Readable) -> Iterator[IO[str]]:
    """Every kind of line end reads as a line feed."""
    with file.open() as raw:
        encoding = _encoding(raw.read(256))
        raw.seek(0)
        yield io.TextIOWrapper(raw, encoding, errors="pairveil-windows-1252")


def _encoding(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    for offset, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        if start[offset::2].count(0) > len(start) / 4:
            return encoding
    return "utf-8-sig"


def lines(text: IO[str]) -> Iterator[str]:
    """A line that is too long comes cut to one character over the limit."""
    while line := text.readline(MAX_ROW + 1):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(MAX_ROW)
        # Joining files leaves their byte order marks in the middle.
        yield line.removeprefix("\ufeff") if len(line) <= MAX_ROW else line
