"""Read a list of what to erase. One that could mean two things is refused whole."""

import io
import re
from collections.abc import Iterator
from typing import IO

from curation.erasure.targets import Kind, Target, target
from curation.reddit import links
from curation.sources.image_finder import is_image_name
from curation.sources.items import Fields, Item
from modeling.errors import ModelingError
from modeling.tables import DELIMITERS, Table, field_name, find_table
from modeling.text import decode
from pairveil.core.errors import UserError

MAX_BYTES = 16 * 1024 * 1024
# What a column holds, by its name as `field_name` gives it.
_HEADINGS = {
    Kind.RECORD: re.compile(
        r"(source|image|photo)?id|permalink"
        r"|(your)?(reddit)?post(id|link|url)|(link|url)(to|of)(the|your)?(reddit)?post"
    ),
    Kind.AUTHOR: re.compile(
        r"author|redditor|(whatis)?(your)?"
        r"(username|reddit(username|user|name|handle|account|profile(link|url)?))"
    ),
    Kind.IMAGE: re.compile(r"image|(image)?sha256"),
}
_COLUMN_FLAG = "--column NAME, or --column author=NAME"
_ROLES = {"sourceid": Kind.RECORD, "author": Kind.AUTHOR, "image": Kind.IMAGE}
_REMARKS = re.compile(r"source|notes?|comments?|reason|date|timestamp")
_PREFIXED = re.compile(r"(record|author|image)\s*:\s*(.+)", re.IGNORECASE)
# A date, a time, an e-mail address or a link.
_ANSWER = re.compile(r"\d+[-/]\d|\d+\.\d+\.\d|[\w.+-]+@\w|https?://")
_ID = re.compile(r"(?=.*\d)[\w./-]+")


def read_list(
    file: IO[bytes], name: str, source: str = "", kind: Kind = Kind.RECORD, column: str = ""
) -> list[Target]:
    """One target a line, or a table. `kind` is what its ids stand for.

    `column` is the only column to read: its name, or ROLE=NAME to say what it holds too.
    """
    if len(content := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise UserError(f"{name} is over {MAX_BYTES:,} bytes. Split it.")
    if "\0" in (text := decode(content)):
        raise UserError(f"{name} is not plain text. Save it as text or CSV.")
    written = [line.removeprefix("\ufeff").strip() for line in text.split("\n")]
    role, _, chosen = column.partition("=")
    if not chosen or field_name(role) not in _ROLES:
        role, chosen = "", column
    try:
        table = find_table(io.StringIO(text), lambda names: _is_header(names, chosen))
    except ModelingError as error:
        raise UserError(f"{name}: {error}") from None
    if table:
        _check_title(name, written[: table.header_line - 1])
        rows = list(_rows(name, table, chosen))
        if chosen:
            columns = {chosen: _ROLES.get(field_name(role)) or _kind_of(chosen) or Kind.RECORD}
        else:
            columns = _columns(name, table, rows)
        targets = [_from_row(row, columns, source, kind) for row in rows]
    elif chosen:
        raise UserError(f"{name} has no column named {chosen}.", field="column")
    else:
        targets = list(_from_lines(name, written, source, kind))
    if not targets:
        raise UserError(f"{name} lists nothing. Give one source id a line.")
    return targets


def _unclear(why: str) -> UserError:
    message = f"{why} Nothing was erased. Name the column to erase by."
    return UserError(message, field="column", code="ambiguous", flag=_COLUMN_FLAG)


def _kind_of(heading: str) -> Kind | None:
    name = field_name(heading)
    return next((kind for kind, names in _HEADINGS.items() if names.fullmatch(name)), None)


def _is_header(names: list[str], chosen: str) -> bool:
    # Some forms call their column of numbers "#".
    if not names or (names[0].startswith("#") and names[0] != "#"):
        return False
    if chosen:
        return field_name(chosen) in map(field_name, names)
    # In a table of unknown columns, someone's answer may be "image".
    is_answer = any(_ANSWER.match(name) for name in names)
    return not is_answer and any(_kind_of(name) and not links.user_name(name) for name in names)


def _check_title(name: str, above_header: list[str]) -> None:
    for number, line in enumerate(above_header, 1):
        value = line.strip(f'{DELIMITERS}" ')
        if _ID.fullmatch(value) or _PREFIXED.fullmatch(value) or _is_link(value):
            raise UserError(
                f"{name}, line {number} stands above the header, and could be a title or "
                "something to erase. Nothing was erased. Move it below, or begin it with #."
            )


def _is_link(value: str) -> bool:
    return bool(links.post_id(value) or links.user_name(value) or links.is_shared(value))


def _rows(name: str, table: Table, chosen: str) -> Iterator[Item]:
    first = table.columns[0]
    ids_come_first = field_name(first) == field_name(chosen) if chosen else _kind_of(first)

    def is_comment(line: str) -> bool:
        if not line.lstrip().startswith("#"):
            return False
        if not ids_come_first and table.delimiter in line:
            raise UserError(
                f"{name} has a line that begins with #, and could be a comment or a row. "
                "Nothing was erased. Remove the line, or its #."
            )
        return True

    for line, cells, problem in table.rows(is_comment):
        if problem:
            raise UserError(f"{name}, line {line}: {problem}")
        yield Item(f"{name}, line {line}", Fields(cells))


def _columns(name: str, table: Table, rows: list[Item]) -> dict[str, Kind]:
    columns = {each: kind for each in table.columns if (kind := _kind_of(each))}
    if [field_name(each) for each in columns] != ["id"]:
        return columns
    # Spreadsheets and forms number their rows under this name, and many source ids are numbers.
    others = [each for each in table.columns if each not in columns]
    others = [each for each in others if any(row.fields.get(each) for row in rows)]
    ids = [row.fields.text("id").strip() for row in rows]
    counts_rows = any(ids == [str(start + n) for n in range(len(ids))] for start in (0, 1))
    unknown = [each for each in others if not _REMARKS.fullmatch(field_name(each))]
    if all(map(str.isdigit, ids)) and (unknown or (others and counts_rows)):
        raise _unclear(
            f"In {name}, id could be a source id or the number of a row, "
            f"beside {', '.join(unknown or others)[:200]}."
        )
    return columns


def _from_row(row: Item, columns: dict[str, Kind], source: str, kind_of_ids: Kind) -> Target:
    source = row.fields.text("source").strip() or source
    named = {
        heading: _read(value, kind_of_ids if kind == Kind.RECORD else kind, row.where, source)
        for heading, kind in columns.items()
        if (value := row.fields.text(heading).strip())
    }
    if not named:
        raise UserError(f"{row.where} names nothing to erase. Fill it in, or remove the line.")
    # A table of records may well show their authors or posts; that must not widen the erasure.
    meant = {
        (each.kind, links.post_id(each.value) or links.user_name(each.value) or each.value)
        for each in named.values()
    }
    if len(meant) > 1:
        raise _unclear(f"{row.where} names different things under {' and '.join(named)}.")
    return next(iter(named.values()))


def _from_lines(name: str, written: list[str], source: str, kind: Kind) -> Iterator[Target]:
    for number, line in enumerate(written, 1):
        where, value = f"{name}, line {number}", line.strip(f"{DELIMITERS} ")
        if not value or value.startswith("#") or line.lower().startswith("sep="):
            continue
        if re.fullmatch(r'"([^"]|"")*"', value):
            value = value[1:-1].replace('""', '"')
        elif any(each in value for each in DELIMITERS) and not is_image_name(value):
            raise _unclear(
                f"{where} has several columns, and none is called source_id, author or image. "
                "(If it is one id, put it in double quotes.)"
            )
        if value.strip():
            yield _read(value, kind, where, source)


def _read(value: str, kind: Kind, where: str, source: str) -> Target:
    if prefixed := _PREFIXED.fullmatch(value):
        kind, value = Kind(prefixed[1].lower()), prefixed[2]
    return target(kind, value, where, source)
