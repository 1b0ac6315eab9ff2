"""The one way in for records, whatever their source."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from curation.hooks import NewRecord, before_import
from curation.images.duplicates import link_duplicates
from curation.importing import writing
from curation.importing.outcome import Outcome
from curation.importing.pictures import Pictures
from curation.importing.renamed import without_renamed
from curation.importing.screening import Tombstones, check_storable, printable
from curation.importing.writing import key_of
from curation.models import Dataset
from curation.rows import Refusal, Row, Unused
from curation.sources.image_finder import ImageNotFound
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Report

# Each batch is one transaction, short enough that reviewers do not notice it.
BATCH_ROWS = 400
BATCH_BYTES = 32_000_000


def import_rows(
    dataset: Dataset,
    rows: Iterable[Row | Refusal | Unused],
    *,
    reviewed: bool = False,
    dry_run: bool = False,
    across_sources: bool = True,
    report: Report | None = None,
    claim: Callable[[int], int] = lambda wanted: wanted,
) -> Outcome:
    """Store the rows that are new. Safe to run again, after a crash, or twice at once.

    A renamed file is recognised in any source, or without `across_sources` only in its own.
    `claim` says how many of a batch's new rows may be stored, in the transaction that writes them.
    """
    report = report or (lambda stage, done, total: None)
    importer = _Importer(dataset, reviewed, dry_run, across_sources, report, claim)
    public = list(dataset.sources.filter(is_public=True).values_list("pk", flat=True))
    for batch in _batches(rows, importer.outcome):
        importer.add(batch)
    unmarked = dataset.sources.filter(pk__in=public, is_public=False)
    importer.outcome.no_longer_public = sorted(unmarked.values_list("name", flat=True))
    if not dry_run:
        for name, count in importer.missing_images.items():
            dataset.sources.filter(name__iexact=name).update(private_missing_images=count)
        report("Looking for duplicates", 0, 0)
        link_duplicates(dataset)
    return importer.outcome


def _batches(
    rows: Iterable[Row | Refusal | Unused], outcome: Outcome
) -> Iterator[list[Row | Refusal]]:
    batch, held = [], 0
    for row in rows:
        if isinstance(row, Unused):
            outcome.leave_unused(row.where, row.reason)
            continue
        batch.append(row)
        held += row.held_bytes + len(row.caption) + len(row.body) if isinstance(row, Row) else 0
        if len(batch) >= BATCH_ROWS or held >= BATCH_BYTES:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


@dataclass
class _Importer:
    dataset: Dataset
    reviewed: bool
    dry_run: bool
    across_sources: bool
    report: Report
    claim: Callable[[int], int]

    def __post_init__(self) -> None:
        self.outcome, self._done = Outcome(), 0
        # For each source of private/public labels, how many of them had no image.
        self.missing_images: dict[str, int] = {}
        self._tombstones = Tombstones(self.dataset)
        self._pictures = Pictures(self.dataset, self._tombstones, self.dry_run)
        # A hash of each id that this import has taken, and one of what its row held.
        self._taken: dict[int, int] = {}
        # The stored records that this import has made, or met again.
        self._matched: set[int] = set()

    def add(self, batch: list[Row | Refusal]) -> None:
        batch = [_storable(each) for each in batch]
        if self._tombstones.refresh():
            self._pictures.forget()
        rows = (each for each in batch if isinstance(each, Row))
        stored = writing.find_records(
            self.dataset, rows, "pk", "caption", "question", "image__sha256"
        )
        try:
            records = [each for row in batch if (each := self._consider(row, stored))]
            if records:
                records = (self._not_renamed if self.dry_run else self._write)(records)
        finally:
            self._pictures.end_batch()
        self.outcome.created += len(records)
        self.outcome.breaks += (
            Refusal(printable(each.row.where), f"{attribute}: {' '.join(messages)}")
            for each in records
            for attribute, messages in each.breaks.items()
            if messages
        )

    def _consider(
        self, row: Row | Refusal, stored: dict[writing.Key, tuple[Any, ...]]
    ) -> NewRecord | None:
        self.report("Checking rows" if self.dry_run else "Importing rows", self._done, 0)
        self._done += 1
        if isinstance(row, Refusal):
            self.outcome.refuse(row.where, row.reason)
            return None
        if row.private is not None:
            self.missing_images.setdefault(row.source, 0)
        key, new = key_of(row), None
        content = hash((row.image_key, row.caption, row.question, row.private, repr(row.labels)))
        try:
            if self._taken.get(hash(key), content) != content:
                raise UserError(
                    f"An earlier row has the id {row.external_id!r} too, with other content. "
                    "Give each row an id of its own."
                )
            if hash(key) in self._taken:
                self.outcome.unchanged += 1
            elif key in stored:
                self._count_stored(row, *stored[key])
            else:
                new = self._admit(row)
        except UserError as error:
            self.outcome.refuse(row.where, error)
            if row.private is not None and isinstance(error, ImageNotFound):
                self.missing_images[row.source] += 1
            return None
        if new or key in stored:
            self._taken.setdefault(hash(key), content)
        return new

    def _count_stored(self, row: Row, pk: int, caption: str, question: str, sha256: str) -> None:
        if row.named_after_file and hashlib.sha256(row.read_image()).hexdigest() != sha256:
            raise UserError(
                f"The source {row.source} already has another picture of this name. "
                "Rename the file, or import it under another source's name."
            )
        self._matched.add(pk)
        self.outcome.unchanged += 1
        self.outcome.differing += (row.caption, row.question) != (caption, question)

    def _admit(self, row: Row) -> NewRecord | None:
        if not self._tombstones.match(row):
            new = NewRecord(row, self.reviewed)
            for read in before_import:
                read(self.dataset, new)
            if picture := self._pictures.image_of(row):
                new.image, new.image_hashes = picture
                return new
        self.outcome.erased += 1
        return None

    def _write(self, records: list[NewRecord]) -> list[NewRecord]:
        """Another import, an erasure or a sweep may have come since the checks."""
        while True:
            with transaction.atomic():
                self.dataset.lock()
                records = self._not_erased(records)
                if not self._pictures.were_swept():
                    return self._insert(records)
            records = [each for each in records if self._store_again(each)]

    def _not_erased(self, records: list[NewRecord]) -> list[NewRecord]:
        if not self._tombstones.refresh():
            return records
        self._pictures.forget()
        alive = [
            each for each in records if not self._tombstones.match(each.row, each.image_hashes)
        ]
        self.outcome.erased += len(records) - len(alive)
        return alive

    def _not_renamed(self, records: list[NewRecord]) -> list[NewRecord]:
        new = without_renamed(self.dataset, records, self._matched, self.across_sources)
        self.outcome.unchanged += len(records) - len(new)
        self.outcome.renamed += len(records) - len(new)
        return new

    def _store_again(self, new: NewRecord) -> bool:
        try:
            self._pictures.store_again(new.row, new.image)
        except UserError as error:
            self.outcome.refuse(new.row.where, error)
            return False
        return True

    def _insert(self, records: list[NewRecord]) -> list[NewRecord]:
        stored = writing.find_records(self.dataset, (each.row for each in records), "pk")
        self._matched.update(pk for (pk,) in stored.values())
        self.outcome.unchanged += len(stored)
        new = self._not_renamed([each for each in records if key_of(each.row) not in stored])
        new = new[: self.claim(len(new))]
        images = writing.save_images(self.dataset, new)
        for each in new:
            if each.image.sha256 not in images:
                self.outcome.refuse(each.row.where, "An erasure took its image. Import it again.")
        new = [each for each in new if each.image.sha256 in images]
        writing.save_records(self.dataset, new, images)
        self._matched.update(each.pk for each in new)
        return new


def _storable(row: Row | Refusal) -> Row | Refusal:
    try:
        if isinstance(row, Row):
            check_storable(row)
    except UserError as error:
        return Refusal(row.where, str(error))
    return row
