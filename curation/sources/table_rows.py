"""Make rows of any table, whatever holds it, by its columns' roles."""

import hashlib
import posixpath
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, groupby, islice
from pathlib import PurePosixPath
from typing import Any

from curation.reddit.saved_posts import is_from_reddit
from curation.rows import Refusal, Row, Unused
from curation.sources import image_cells, metadata, roles
from curation.sources.folders import File
from curation.sources.formats.base import Context, Rows
from curation.sources.formats.images import image_row
from curation.sources.items import Fields, Item, as_text, unpacked
from curation.sources.privacy import read_private, read_split, split_named
from curation.sources.questions import tasks_in, texts
from modeling.tables import field_name
from pairveil.core.errors import UserError

Entries = Iterable[Item | Refusal | Unused]
# A row's cells that are not blank: by role, then by column.
Cells = dict[str, dict[str, Any]]
_ROWS_SEEN = 50
# It would be taken for the file a in the folder n.
_NOT_AVAILABLE = re.compile(r"\s*#?n/a\s*", re.IGNORECASE)
_FROM_REDDIT = (
    "It is a Reddit post, and needs Reddit's safeguards. Import such posts in a file of their "
    "own, with the columns id, title, author and over_18."
)


@dataclass(frozen=True)
class Layout:
    """What a format fixes, and other tables leave to their columns and files."""

    # Without a name, the source is the image's folder, or the table that holds the image itself.
    source: Callable[[Fields], str] = lambda _: ""
    # The names that alone may take a role.
    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Where the image is, with {} for what the row says.
    places: Sequence[str] = ("{}", "{}.jpg", "images/{}")
    # For a named source's row without an id: the id, from what it says of its image.
    id_from: Callable[[str], str] | None = None
    # Completes a row, or raises UserError.
    finish: Callable[[Row, Item], None] = lambda row, item: None


def roles_of(entries: Entries, context: Context, layout: Layout) -> dict[str, str]:
    """From the first rows."""

    def is_found(image: Any) -> bool:
        try:
            context.finder.find(
                context.file, *_places(layout, Fields({"image": image}).id("image"))
            )
        except UserError:
            return False
        return True

    rows = [each.fields for each in islice(entries, _ROWS_SEEN) if isinstance(each, Item)]
    return roles.choose_roles(rows, context.columns, layout.roles, context.scheme, is_found)


def table_rows(entries: Entries, context: Context, layout: Layout) -> Rows:
    """Raises UserError where the columns are ambiguous."""
    for _, part in groupby(entries, _sheet_of()):
        first = list(islice(part, _ROWS_SEEN))
        if chosen := roles_of(first, context, layout):
            roles.check_chosen(chosen)
        with ExitStack() as stack:
            yield from _Table(context, layout, chosen, stack).rows(chain(first, part))  # noqa: B031


def _sheet_of() -> Callable[[Item | Refusal | Unused], str]:
    """Each sheet of a workbook has columns of its own."""
    sheet = ""

    def key(entry: Item | Refusal | Unused) -> str:
        nonlocal sheet
        if isinstance(entry, Item):
            sheet = entry.fields.listed_in
        return sheet

    return key


def _places(layout: Layout, stated: str) -> list[str]:
    return [each.format(stated) for each in layout.places]


class _Table:
    def __init__(
        self, context: Context, layout: Layout, chosen: dict[str, str], stack: ExitStack
    ) -> None:
        self._context, self._layout, self._stack = context, layout, stack
        self._roles = {
            field_name(name): role for name, role in {**context.columns, **chosen}.items()
        }
        self._given = set(chosen.values())
        self._stated = set(map(field_name, context.columns))
        # By column, why it was not used, or not in every row.
        self._unused: dict[str, str] = {}
        self._holds_images = False
        # Hugging Face keeps each split in a folder of its name.
        folder = context.file.parent.rpartition("/")[2] or context.file.folder.title
        self._split = split_named(folder) if context.file.base_name.startswith("metadata.") else ""

    def rows(self, entries: Entries) -> Rows:
        for entry in entries:
            try:
                yield from self._rows(entry) if isinstance(entry, Item) else [entry]
            except UserError as error:
                yield Refusal(entry.where, str(error))
        for column, reason in self._unused.items():
            yield Unused(f"{self._context.file.name}, column {column}", reason)

    def _cells(self, fields: Fields) -> Cells:
        cells: Cells = defaultdict(dict)
        for name, value in fields.written.items():
            if value is not None and value != "" and value == value:
                role = self._roles.get(field_name(name))
                cells[role or roles.role_by_name(name, self._context.scheme)][name] = value
        return cells

    def _rows(self, item: Item) -> Sequence[Row | Unused]:
        """One for each of its questions."""
        fields, cells = item.fields, self._cells(item.fields)
        if fields.has("error_message") and str(fields.get("status")).startswith("failed_to_"):
            return [Unused(item.where, "Its image was not downloaded, as its status says.")]
        if is_from_reddit(Fields({"caption": ""} | fields.written)):
            raise UserError(_FROM_REDDIT)
        row = self._with_image(item, cells)
        self._describe(row, cells)
        asked = next(iter(cells["question"].values()), None)
        rows = []
        for question, answers in tasks_in(asked, list(cells["answers"].values())) or [("", [])]:
            rows.append(task := replace(row, question=question, answers=answers))
            task.id_from_content = not task.external_id
            task.external_id = task.external_id or _content_id(task, fields, task.question)
            if row.held_bytes and not fields.get("question_id", "id"):
                # The first release read no other column as an id or a question.
                earlier = {_content_id(task, fields, "")} - {task.external_id}
                task.other_ids = list(earlier)
            self._layout.finish(task, item)
        return rows

    def _with_image(self, item: Item, cells: Cells) -> Row:
        """Its id is blank where only its content can give one."""
        context, source = self._context, self._layout.source(item.fields)
        given = Fields(cells["id"]).id(*cells["id"]) if cells["id"] else ""
        image = self._image(cells)
        if isinstance(image, bytes):
            name = source or posixpath.splitext(context.file.base_name)[0][:100]
            row = Row(item.where, name, given, partial(bytes, image), held_bytes=len(image))
            row.image_key = hashlib.sha256(image).hexdigest()
            row.named_after_file = row.source_guessed = not source
            return row
        if isinstance(image, str) and source:
            if not given and (id_from := self._layout.id_from):
                given = id_from(image)
            return context.row(item, source, given, *_places(self._layout, image))
        row = image_row(file := self._file(image), item.where)
        # Each split's table may number its rows from the start.
        if given.isdecimal() and self._split:
            given = f"{self._split}/{given}"
        path = row.external_id
        row.external_id = given or context.taken.get(file.address) or path
        if row.external_id != path:
            row.other_ids = [path]
            row.spare_id = "" if "id" in context.columns.values() else path
        if item.fields.has("image") and item.fields.has("question"):
            row.earlier_source = "VizWiz"
            row.other_ids += {PurePosixPath(path).stem} - {row.external_id}
        context.taken[file.address] = context.taken.get(file.address) or row.external_id
        return row

    def _image(self, cells: Cells) -> bytes | str | File:
        images = [each for cell in cells["image"].values() for each in image_cells.listed(cell)]
        if not images or (isinstance(images[0], str) and _NOT_AVAILABLE.fullmatch(images[0])):
            raise UserError("The row names no image. Fill that in.")
        if images[1:]:
            raise UserError(f"The row has {len(images)} images, and a record has one. Split it.")
        if isinstance(image := images[0], File):
            return image
        if image_cells.is_embedded(image):
            self._holds_images = True
            return image_cells.content_of(image)
        stated = Fields({"image": image}).id("image")
        if (self._holds_images or stated.isdecimal()) and "id" in self._roles.values():
            return self._shared(stated) or stated
        return stated

    def _shared(self, row_id: str) -> bytes | None:
        """VLMEvalKit writes another row's id in place of an image that it holds already."""
        query = "SELECT image FROM images WHERE id = ?"
        found = self._shared_images.execute(query, [ascii(row_id)]).fetchone()
        return image_cells.content_of(found[0]) if found else None

    @cached_property
    def _shared_images(self) -> sqlite3.Connection:
        # A nameless SQLite database is a temporary file.
        index = self._stack.enter_context(closing(sqlite3.connect("")))
        index.execute("CREATE TABLE images (id TEXT PRIMARY KEY, image)")
        for item in self._context.again():
            cells = self._cells(item.fields) if isinstance(item, Item) else defaultdict(dict)
            images = [each for cell in cells["image"].values() for each in image_cells.listed(cell)]
            if cells["id"] and len(images) == 1 and image_cells.is_embedded(images[0]):
                row_id = str(next(iter(cells["id"].values()))).strip().removesuffix(".0")
                image = images[0] if isinstance(images[0], bytes) else ascii(images[0])[1:-1]
                index.execute("INSERT OR IGNORE INTO images VALUES (?, ?)", [ascii(row_id), image])
        return index

    def _file(self, image: str | File) -> File:
        if isinstance(image, File):
            return image
        file = self._context.finder.find(self._context.file, *_places(self._layout, image))
        other = next(filter(None, map(split_named, file.parent.split("/"))), self._split)
        if self._split and other != self._split and "/" not in image:
            raise UserError(f"The image {image} is not in this split's folder. Put it there.")
        return file

    def _describe(self, row: Row, cells: Cells) -> None:
        def text(role: str) -> str:
            return next((as_text(value, name) for name, value in cells[role].items()), "").strip()

        others = cells[roles.METADATA]
        if not cells["caption"]:
            # Where a table has a title and a description, a row may fill in only the second.
            spare = (x for x in others if field_name(x) not in self._stated)
            for name in islice((x for x in spare if roles.usual_role(x) == "caption"), 1):
                cells["caption"] = {name: others[name]}
        captions = (each for cell in cells["caption"].values() for each in texts(cell, "caption"))
        row.caption = "\n".join(dict.fromkeys(map(str.strip, captions)))
        row.author, row.group = text("author"), text("group")
        split = text("split") or self._split
        for value in cells["private"].values():
            row.private, row.private_side = read_private(str(value)), read_split(split)
        if split and row.private is None:
            others[next(iter(cells["split"]), "split")] = split
        labels = {
            name: _label(value, name)
            for name in self._context.scheme
            if name not in roles.ROLES
            for value in cells.get(name, {}).values()
        }
        if labels:
            row.labels = labels
            row.unassessed = [x for x in self._context.scheme if x not in {*labels, *self._given}]
        if isinstance(inner := unpacked(others.get(roles.METADATA)), dict):
            others = {
                name: value for name, value in others.items() if name != roles.METADATA
            } | inner
        row.metadata, reasons = metadata.kept(others, row.author)
        for name in cells[roles.IGNORE]:
            reasons[name] = metadata.why_never_kept(name) or "It is to be ignored."
        if len(self._unused) < 1000:
            self._unused |= reasons


def _label(cell: Any, name: str) -> Mapping[str, Any]:
    """In the paper's format."""
    if isinstance(label := unpacked(cell), dict):
        return {"estimate": label.get("value", "")} | label
    return {"estimate": ", ".join(texts(cell, name))}


def _content_id(row: Row, fields: Fields, question: str) -> str:
    """Unlike a row number, it is the same in whichever shard the row stands."""
    content = hashlib.sha256(row.read_image())
    written = fields.get("question")
    asked = written if isinstance(written, str) else question
    content.update(ascii((asked, " ".join(texts(fields.get("caption"), "caption")[:1]))).encode())
    return content.hexdigest()[:16]
