"""Which images a file speaks of, in rows that cannot be read too."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from curation.sources.detection import items_of
from curation.sources.folders import READ_ERRORS, File
from curation.sources.image_finder import stem_of
from curation.sources.items import Item
from modeling.text import lines
from pairveil.core.errors import UserError

_BETWEEN_CELLS = re.compile(r"""[,;\t|"'/\\]""")
_MAX_NAME = 1000


def mentioned_stems(file: File, columns: Mapping[str, str]) -> Iterator[str]:
    for word in _words(file, columns):
        if len(word) < _MAX_NAME:
            name = word.strip().replace("\\", "/")
            yield from (stem_of(name), stem_of(unquote(name.partition("?")[0]).removesuffix(".0")))


def _words(file: File, columns: Mapping[str, str]) -> Iterator[str]:
    is_broken = False
    with suppress(UserError):
        for item in items_of(file, columns):
            is_broken |= not isinstance(item, Item)
            yield from _texts(item.fields.written) if isinstance(item, Item) else ()
    if is_broken:
        with suppress(UserError, UnicodeError, *READ_ERRORS), file.open() as raw:
            for line in lines(file.read_as_text(raw)):
                yield from _BETWEEN_CELLS.split(line)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif isinstance(value, str | int | float):
        yield str(value)
