"""What an upload would bring, from a quick look that stores nothing."""

import base64
import hashlib
import io
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import PIL.Image

from curation.hooks import NewRecord, before_import
from curation.images.preparing import prepare
from curation.importing import writing
from curation.importing.importer import batches, storable
from curation.importing.options import Options
from curation.importing.outcome import Outcome
from curation.importing.pictures import Pictures
from curation.importing.reading import reading
from curation.importing.renamed import Twins
from curation.importing.screening import Tombstones, printable
from curation.models import Dataset, Record
from curation.rows import Refusal, Row, Unused
from curation.sources.roles import Columns
from modeling.schema.labels import EMPTY
from pairveil.core.errors import UserError

ROWS_SHOWN = 8
PLACES_SHOWN = 50
SECONDS = 2.0
_THUMBNAIL = (320, 240)


@dataclass
class Preview:
    tables: list[Columns]
    # The first ones that would be imported.
    rows: list[dict[str, Any]] = field(default_factory=list)
    # Of the rows that were read, those that are neither erased nor refused.
    row_count: int = 0
    # False where the time ran out first, so that counts and lists are of the beginning only.
    is_complete: bool = True
    erased: int = 0
    known_as: dict[str, str] = field(default_factory=dict)
    refused_count: int = 0
    refused: list[Refusal] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)
    notes: list[Unused] = field(default_factory=list)


def tables_in(dataset: Dataset, paths: Sequence[Path], options: Options) -> list[Columns]:
    with reading(dataset, paths, replace(options, dry_run=True), uploaded=True) as reader:
        return reader.tables()


def preview(dataset: Dataset, paths: Sequence[Path], options: Options) -> Preview:
    """Only the images of the rows that are shown are looked at."""
    with reading(dataset, paths, replace(options, dry_run=True), uploaded=True) as reader:
        look = _Look(dataset, options, Preview(reader.tables()))
        look.through(reader.rows())
        look.found.notes = reader.notes
    return look.found


@dataclass
class _Look:
    dataset: Dataset
    options: Options
    found: Preview

    def __post_init__(self) -> None:
        self._outcome, self._tombstones = Outcome(), Tombstones(self.dataset)
        self._tombstones.refresh()

    def through(self, rows: Iterator[Row | Refusal | Unused]) -> None:
        found, outcome, deadline = self.found, self._outcome, time.monotonic() + SECONDS
        twins = Twins(self.dataset, across_sources=not self.options.source)
        pictures = Pictures(self.dataset, self._tombstones, dry_run=True)
        for batch in batches(rows, outcome):
            if time.monotonic() > deadline and (found.row_count or outcome.refused):
                found.is_complete = False
                break
            batch = [storable(each) for each in batch]
            twins.rename_sources([x for x in batch if isinstance(x, Row)], pictures.hash_of)
            for row in batch:
                try:
                    if isinstance(row, Refusal):
                        raise UserError(row.reason)
                    self._take(row)
                except UserError as error:
                    outcome.refuse(row.where, error)
        found.known_as, found.refused_count = twins.known_as, len(outcome.refused)
        found.refused = outcome.refused[:PLACES_SHOWN]
        found.unused = list(outcome.unused)[:PLACES_SHOWN]

    def _take(self, row: Row) -> None:
        if self._tombstones.match(row):
            self.found.erased += 1
            return
        new = NewRecord(row, self.options.reviewed)
        for read in before_import:
            read(self.dataset, new)
        for each in new.unused:
            self._outcome.leave_unused(each.where, each.reason)
        if len(self.found.rows) < ROWS_SHOWN:
            picture = self._picture(row)
            if picture is None:
                self.found.erased += 1
                return
            self.found.rows.append(self._shown(new, picture))
        self.found.row_count += 1

    def _picture(self, row: Row) -> str | None:
        """A data URL. Blank if it would have to be downloaded, and None if it was erased."""
        if row.origin != Record.Origin.FILE and row.image_key:
            return ""
        content = row.read_image()
        prepared, out = prepare(content), io.BytesIO()
        hashes = {hashlib.sha256(content).hexdigest(), prepared.sha256, row.image_sha256} - {""}
        if self._tombstones.match(row, hashes):
            return None
        with PIL.Image.open(io.BytesIO(prepared.content)) as picture:
            picture.thumbnail(_THUMBNAIL)
            picture.save(out, "JPEG", quality=85)
        return f"data:image/jpeg;base64,{base64.b64encode(out.getvalue()).decode()}"

    def _shown(self, new: NewRecord, picture: str) -> dict[str, Any]:
        """Whether it has an author, and never who."""
        row = new.row
        return {
            "where": printable(row.where),
            "source": row.source,
            "source_id": row.external_id,
            "is_stored": bool(writing.find_records(self.dataset, [row], ["external_id"])),
            "image": picture,
            "caption": row.caption,
            "question": row.question,
            "answers": row.answers,
            "has_author": bool(row.author),
            "group": row.group,
            "split": row.private_side,
            "private": row.private,
            "labels": {
                name: str(label.get("value") or label["state"])
                for name, label in new.labels.items()
                if label["state"] != EMPTY
            },
            "metadata": row.metadata,
        }
