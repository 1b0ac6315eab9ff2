"""Stream the objects of a JSON file: one a line, in an array, or in a wrapper's list."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from curation.rows import Refusal
from curation.sources.image_finder import is_image_name
from curation.sources.items import Fields, Item
from curation.sources.json_documents import LIST_KEYS, Document, is_listed_image
from curation.sources.limits import MAX_NESTING, NUMBER_TOO_LONG, TOO_DEEP
from modeling.text import MAX_ROW, ROW_TOO_LONG, lines
from pairveil.core.errors import UserError

_FIRST_LINES = 10
_DECODER = json.JSONDecoder(strict=False)


def layout(text: IO[str]) -> str:
    """Whether the text holds "lines", a "document", or no JSON at all (blank)."""
    filled = filter(str.strip, lines(text))
    first = next(filled, "").strip()
    later = [_is_row(line) for line in islice(filled, _FIRST_LINES)]
    text.seek(0)
    # In a list with one row a line, only the last row has no comma after it.
    if _is_row(first) or sum(later) > 1 or any(later[-1:]):
        return "lines"
    return "document" if first.startswith(("{", "[")) else "lines" if any(later) else ""


def _is_row(line: str) -> bool:
    try:
        value = _DECODER.decode(line) if line.startswith("{") else None
    except (ValueError, RecursionError):
        return False
    if not isinstance(value, dict):
        return False
    if "datapoint" in value or isinstance(value.get("data"), dict):
        return True
    if isinstance(images := value.get("images"), list) and any(map(is_listed_image, images)):
        return False
    lists = [value[key] for key in LIST_KEYS if isinstance(value.get(key), list)]
    # A row about one image may list its questions or annotations.
    return not lists or Fields(value).has("image", "file", "file_name", "image_path")


def read_lines(text: IO[str], name: str) -> Iterator[Item | Refusal]:
    for number, line in enumerate(lines(text), 1):
        where = f"{name}, line {number}"
        try:
            if line.strip():
                yield from _spread(Item(where, Fields(_parsed(line))))
        except UserError as error:
            yield Refusal(where, str(error))


def read_document(text: IO[str], name: str) -> Iterator[Item | Refusal]:
    document = Document(text)
    try:
        for number, (line, value, header, key) in enumerate(document.rows(), 1):
            where = f"{name}, item {number} (line {line})"
            try:
                yield from _spread(Item(where, Fields(value, listed_in=key), header))
            except UserError as error:
                yield Refusal(where, str(error))
    except UserError as error:
        yield Refusal(f"{name}, line {document.line}", f"{error} Nothing after it was read.")


def _spread(item: Item) -> Iterator[Item]:
    """One object may be a whole table: by images' names, or by column as pandas writes it."""
    written = item.fields.written
    if written and all(map(is_image_name, written)):
        rows = {
            name: (each if isinstance(each, dict) else {"caption": each}) | {"file": name}
            for name, each in written.items()
        }
    elif written and all(
        isinstance(x, dict) and x and all(map(str.isdecimal, x)) for x in written.values()
    ):
        rows = {}
        for name, column in written.items():
            for number, cell in column.items():
                rows.setdefault(number, {})[name] = cell
    else:
        yield item
        return
    yield from (Item(f"{item.where}, key {key}", Fields(row)) for key, row in rows.items())


def _parsed(line: str) -> Any:
    if len(line) > MAX_ROW:
        raise UserError(ROW_TOO_LONG)
    try:
        value = _DECODER.decode(line.strip().removesuffix(","))
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise UserError(f"This is not valid JSON ({cause}). Mend or remove it.") from None
    except ValueError:
        raise UserError(NUMBER_TOO_LONG) from None
    except RecursionError:
        raise UserError(TOO_DEEP) from None
    if line.count("{") + line.count("[") > MAX_NESTING and _is_too_deep(value):
        raise UserError(TOO_DEEP)
    return value


def _is_too_deep(value: Any) -> bool:
    level: list[Any] = [[value]]
    for _ in range(MAX_NESTING + 1):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for values in inner for each in values if isinstance(each, dict | list)]
    return bool(level)
