"""Read text in the encoding that it was saved in."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import chardet

from modeling.errors import ModelingError

# Of one line, JSON item or table row, in characters.
MAX_ROW = 4_000_000
ROW_TOO_LONG = f"The row is over {MAX_ROW:,} characters long. Shorten or remove it."

# Given more code pages to choose from, chardet misreads short files in Windows-1252.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# So it gets these only for text that is garbled in Windows-1252: £odzi, ju¿, or Ìîñêâà.
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "gb18030", "cp932", "cp949")
_NOT_WESTERN = re.compile(
    rb"[\xa3\xa5\xaf\xb3\xb9][a-z]|[a-z]\xbf|[\xa1-\xff]{4}|[\x81\x8d\x8f\x9d]"
)
ASSUMED = "Windows-1252"
_SEARCHED_BYTES = 100_000_000

# Readers refuse a row that holds a NUL, whereas a replacement character would be stored unseen.
BROKEN = "pairveil-nul"
codecs.register_error(BROKEN, lambda error: ("\0", error.end))  # type: ignore[attr-defined]


def open_text(raw: IO[bytes], legacy: str = "") -> io.TextIOWrapper:
    """`legacy` is its encoding unless it is in Unicode. Every line end reads as a line feed."""
    encoding = chardet.detect(sample := _sample(raw), include_encodings=_ENCODINGS)["encoding"]
    if legacy and encoding in ("ascii", ASSUMED, None):
        encoding = legacy
    elif encoding in (ASSUMED, None) and _NOT_WESTERN.search(sample := sample + raw.read(20_000)):
        encoding = chardet.detect(sample, include_encodings=_CODE_PAGES)["encoding"] or encoding
    raw.seek(0)
    return io.TextIOWrapper(raw, "utf-8" if encoding in ("ascii", None) else encoding, BROKEN)


def decode(content: bytes) -> str:
    return open_text(io.BytesIO(content)).read()


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except FileNotFoundError:
        raise ModelingError(f"{path} does not exist.") from None


def lines(text: IO[str]) -> Iterator[str]:
    """A line that is too long comes cut to one character over the limit."""
    while line := text.readline(MAX_ROW + 1):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(MAX_ROW)
        # Joining files leaves their byte order marks in the middle.
        yield line.removeprefix("\ufeff") if len(line) <= MAX_ROW else line


def _sample(raw: IO[bytes]) -> bytes:
    """The file's start, and the first line that is not ASCII, which may come much later."""
    start, searched = b"", 0
    while searched < _SEARCHED_BYTES and (line := raw.readline(65_536)):
        if not line.isascii():
            # A little more, so that it ends on a whole character of UTF-16 or UTF-32.
            return start + line + raw.read(4 + -len(start + line) % 4)
        start += line if len(start) < 1000 else b""
        searched += len(line)
    return start


def json_lines(text: str) -> list[tuple[int, str]]:
    """Those that are not blank, by number. The items of one JSON list count as lines."""
    lines = text.split("\n")
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith("["):
            lines = list(map(json.dumps, json.loads(text)))
    return [(n, line.removeprefix("\ufeff")) for n, line in enumerate(lines, 1) if line.strip()]
