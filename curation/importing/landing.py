"""The one way in for records, whatever their source."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.db import transaction

from curation.images.duplicates import link_duplicates
from curation.importing import writing
from curation.importing.hooks import intakes
from curation.importing.outcome import Outcome
from curation.importing.pictures import Pictures
from curation.importing.renamed import Renamed
from curation.importing.screening import Graveyard, check_storable, printable
from curation.importing.turns import take_turn
from curation.importing.writing import Arrival, key_of
from curation.models import Dataset
from curation.rows import Refusal, Row
from curation.sources.finding import ImageNotFound
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Report

# Each batch is one transaction, short enough that reviewers do not notice it.
BATCH_ROWS = 400
BATCH_BYTES = 32_000_000


def land(
    dataset: Dataset,
    rows: Iterable[Row | Refusal],
    *,
    reviewed: bool = False,
    dry_run: bool = False,
    across_sources: bool = True,
    report: Report | None = None,
    claim: Callable[[int], int] = lambda wanted: wanted,
) -> Outcome:
    """Store the rows that are new. Safe to run again, after a crash, or twice at once.

    A renamed file is recognised in any source, or without `across_sources` only in its own.
    `claim` says how many of a batch's new rows may land, in the transaction that writes them.
    """
    report = report or (lambda stage, done, total: None)
    landing = _Landing(dataset, reviewed, dry_run, Renamed(dataset, across_sources), report, claim)
    public = list(dataset.sources.filter(is_public=True).values_list("pk", flat=True))
    for batch in _batches(rows):
        landing.land(batch)
    unmarked = dataset.sources.filter(pk__in=public, is_public=False)
    landing.outcome.no_longer_public = sorted(unmarked.values_list("name", flat=True))
    if not dry_run:
        for name, count in landing.imageless.items():
            dataset.sources.filter(name__iexact=name).update(private_missing_images=count)
        report("Looking for duplicates", 0, 0)
        link_duplicates(dataset)
    return landing.outcome


def _batches(rows: Iterable[Row | Refusal]) -> Iterator[list[Row | Refusal]]:
    batch, held = [], 0
    for row in rows:
        batch.append(row)
        held += row.held_bytes + len(row.caption) + len(row.body) if isinstance(row, Row) else 0
        if len(batch) >= BATCH_ROWS or held >= BATCH_BYTES:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


class _Landing:
    def __init__(
        self,
        dataset: Dataset,
        reviewed: bool,
        dry_run: bool,
        renamed: Renamed,
        report: Report,
        claim: Callable[[int], int],
    ) -> None:
        self._claim = claim
        self.outcome = Outcome()
        # For each source of private/public labels, how many of them had no image.
        self.imageless: dict[str, int] = {}
        self._dataset, self._reviewed, self._dry_run = dataset, reviewed, dry_run
        self._renamed, self._report, self._done = renamed, report, 0
        self._graveyard = Graveyard(dataset)
        self._pictures = Pictures(dataset, self._graveyard, dry_run)
        # A hash of each id that this import has taken, and one of what its row held.
        self._taken: dict[int, int] = {}

    def land(self, batch: list[Row | Refusal]) -> None:
        batch = [_screened(each) for each in batch]
        if self._graveyard.refresh():
            self._pictures.forget()
        rows = (each for each in batch if isinstance(each, Row))
        stored = writing.landed(self._dataset, rows, "pk", "caption", "question", "image__sha256")
        try:
            arrivals = [each for row in batch if (each := self._consider(row, stored))]
            if arrivals:
                arrivals = (self._not_renamed if self._dry_run else self._write)(arrivals)
        finally:
            self._pictures.end_batch()
        self.outcome.created += len(arrivals)
        self.outcome.breaks += (
            Refusal(printable(arrival.row.where), message)
            for arrival in arrivals
            for reading in arrival.readings
            for message in reading.breaks
        )

    def _consider(
        self, row: Row | Refusal, stored: dict[writing.Key, tuple[Any, ...]]
    ) -> Arrival | None:
        self._report("Checking rows" if self._dry_run else "Importing rows", self._done, 0)
        self._done += 1
        if isinstance(row, Refusal):
            self.outcome.refuse(row.where, row.reason)
            return None
        if row.private is not None:
            self.imageless.setdefault(row.source, 0)
        key, arrival = key_of(row), None
        content = hash((row.image_key, row.caption, row.question, row.private, repr(row.labels)))
        try:
            if hash(key) in self._taken:
                self._count_repeat(row, same=self._taken[hash(key)] == content)
            elif key in stored:
                self._count_stored(row, *stored[key])
            else:
                arrival = self._admit(row)
        except UserError as error:
            self.outcome.refuse(row.where, error)
            if row.private is not None and isinstance(error, ImageNotFound):
                self.imageless[row.source] += 1
            return None
        if arrival or key in stored:
            self._taken.setdefault(hash(key), content)
        return arrival

    def _count_repeat(self, row: Row, same: bool) -> None:
        if not same:
            raise UserError(
                f"An earlier row has the id {row.external_id!r} too, with other content. "
                "Give each row an id of its own."
            )
        self.outcome.unchanged += 1

    def _count_stored(self, row: Row, pk: int, caption: str, question: str, sha256: str) -> None:
        if row.named_after_file and hashlib.sha256(row.read_image()).hexdigest() != sha256:
            raise UserError(
                f"The source {row.source} already has another picture of this name. "
                "Rename the file, or import it under another source's name."
            )
        self._renamed.note([pk])
        self.outcome.unchanged += 1
        self.outcome.differing += (row.caption, row.question) != (caption, question)

    def _admit(self, row: Row) -> Arrival | None:
        if not self._graveyard.holds(row):
            readings = [intake.read(self._dataset, row, self._reviewed) for intake in intakes]
            if picture := self._pictures.take(row):
                return Arrival(row, readings, *picture)
        self.outcome.erased += 1
        return None

    def _write(self, arrivals: list[Arrival]) -> list[Arrival]:
        """Another import, an erasure or a sweep may have come since the checks."""
        while True:
            with transaction.atomic():
                take_turn(self._dataset)
                arrivals = self._not_erased(arrivals)
                if not self._pictures.were_swept():
                    return self._insert(arrivals)
            arrivals = [each for each in arrivals if self._store_again(each)]

    def _not_erased(self, arrivals: list[Arrival]) -> list[Arrival]:
        if not self._graveyard.refresh():
            return arrivals
        self._pictures.forget()
        alive = [each for each in arrivals if not self._graveyard.holds(each.row, each.hashes)]
        self.outcome.erased += len(arrivals) - len(alive)
        return alive

    def _not_renamed(self, arrivals: list[Arrival]) -> list[Arrival]:
        new = self._renamed.without(arrivals)
        self.outcome.unchanged += len(arrivals) - len(new)
        self.outcome.renamed += len(arrivals) - len(new)
        return new

    def _store_again(self, arrival: Arrival) -> bool:
        try:
            self._pictures.store_again(arrival.row, arrival.image)
        except UserError as error:
            self.outcome.refuse(arrival.row.where, error)
            return False
        return True

    def _insert(self, arrivals: list[Arrival]) -> list[Arrival]:
        stored = writing.landed(self._dataset, (each.row for each in arrivals), "pk")
        self._renamed.note(pk for (pk,) in stored.values())
        self.outcome.unchanged += len(stored)
        new = self._not_renamed([each for each in arrivals if key_of(each.row) not in stored])
        new = new[: self._claim(len(new))]
        images = writing.image_ids(self._dataset, new)
        for each in new:
            if each.image.sha256 not in images:
                self.outcome.refuse(each.row.where, "An erasure took its image. Import it again.")
        new = [each for each in new if each.image.sha256 in images]
        created_ids = writing.write_records(self._dataset, new, images)
        self._renamed.note(created_ids)
        self.outcome.created_ids += created_ids
        return new


def _screened(row: Row | Refusal) -> Row | Refusal:
    try:
        if isinstance(row, Row):
            check_storable(row)
    except UserError as error:
        return Refusal(row.where, str(error))
    return row
