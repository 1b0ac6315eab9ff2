"""The one way in for records, whatever their source."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from django.db import transaction

from curation.erasure.services import erase_records
from curation.hooks import Mend, NewRecord, Stored, before_import, before_mend
from curation.images.duplicates import link_duplicates
from curation.importing import mending, writing
from curation.importing.outcome import Outcome
from curation.importing.pictures import Pictures
from curation.importing.renamed import Twins, words_agree
from curation.importing.screening import Tombstones, check_storable, printable
from curation.importing.writing import key_of
from curation.models import Dataset, Record
from curation.rows import Refusal, Row, Unused
from curation.sources.image_finder import ImageNotFound
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Report

# Each batch is one transaction, short enough that reviewers do not notice it.
BATCH_ROWS = 400
BATCH_BYTES = 32_000_000
_REPEATED = "An earlier row has the same id for another image, so the image's path is the id."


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
    """Store new rows, and mend the records of the others. Safe to run again, or twice at once.

    A renamed file is recognised in any source, or without `across_sources` only in its own.
    `claim` says how many of a batch's new rows may be stored, in the transaction that writes them.
    """
    report = report or (lambda stage, done, total: None)
    importer = _Importer(dataset, reviewed, dry_run, across_sources, report, claim)
    public = list(dataset.sources.filter(is_public=True).values_list("pk", flat=True))
    outcome = importer.outcome
    try:
        for batch in batches(rows, outcome):
            importer.add(batch)
        if not dry_run:
            for name, count in importer.missing_images.items():
                dataset.sources.filter(name__iexact=name).update(private_missing_images=count)
            report("Looking for duplicates", 0, 0)
            link_duplicates(dataset)
    finally:
        # Last, as an erasure stops every upload, and so the one that this may be.
        if importer.to_erase and not dry_run:
            erase_records(dataset, importer.to_erase, cause="of an erased author or post")
    unmarked = dataset.sources.filter(pk__in=public, is_public=False)
    outcome.no_longer_public = sorted(unmarked.values_list("name", flat=True))
    outcome.erased_now, outcome.known_as = len(importer.to_erase), importer.twins.known_as
    return outcome


def batches(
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
        # Stored records whose rows name an erased author or post.
        self.to_erase: set[int] = set()
        self.twins = Twins(self.dataset, self.across_sources)
        self._tombstones = Tombstones(self.dataset)
        self._pictures = Pictures(self.dataset, self._tombstones, self.dry_run)
        # A hash of each id that this import has taken, and one of what its row held.
        self._taken: dict[int, int] = {}
        self._left_out: list[Row] = []

    def add(self, batch: list[Row | Refusal]) -> None:
        batch = [storable(each) for each in batch]
        if self._tombstones.refresh():
            self._pictures.forget()
        rows = [each for each in batch if isinstance(each, Row)]
        self.twins.rename_sources(rows, self._pictures.hash_of)
        stored = writing.find_records(self.dataset, rows)
        self.twins.take_stored_ids(rows, stored, self._pictures.hash_of)
        try:
            records = [each for row in batch if (each := self._consider(row, stored))]
            # Rows that change nothing are done with here, and never wait for the write lock.
            known = [
                Mend(each, found) for each in records if (found := stored.get(key_of(each.row)))
            ]
            changing = {id(each.new) for each in self._plan(known, is_final=False)}
            records = [x for x in records if id(x) in changing or key_of(x.row) not in stored]
            if records:
                (self._land if self.dry_run else self._write)(records)
            self._find_erased_owners()
        finally:
            self._pictures.end_batch()

    def _consider(self, row: Row | Refusal, stored: dict[writing.Key, Stored]) -> NewRecord | None:
        self.report("Checking rows" if self.dry_run else "Importing rows", self._done, 0)
        self._done += 1
        if isinstance(row, Refusal):
            self.outcome.refuse(row.where, row.reason)
            return None
        if row.private is not None:
            self.missing_images.setdefault(row.source, 0)
        content = hash((row.image_key, row.caption, row.question, row.private, repr(row.labels)))
        if row.spare_id and self._taken.get(hash(key_of(row)), content) != content:
            self.outcome.leave_unused(f"{row.where.rpartition(', ')[0]}, repeated ids", _REPEATED)
            row.external_id, row.other_ids = row.spare_id, []
        key, new = key_of(row), None
        try:
            if self._taken.get(hash(key), content) != content:
                raise UserError(
                    f"An earlier row has the id {row.external_id!r} too, with other content. "
                    "Give each row an id of its own."
                )
            if hash(key) in self._taken:
                self.outcome.unchanged += 1
            else:
                new = self._admit(row, stored.get(key))
        except UserError as error:
            self.outcome.refuse(row.where, error)
            if row.private is not None and isinstance(error, ImageNotFound):
                self.missing_images[row.source] += 1
            return None
        if new:
            self._taken[hash(key)] = content
        return new

    def _admit(self, row: Row, stored: Stored | None) -> NewRecord | None:
        if not self._tombstones.match(row):
            new = NewRecord(row, self.reviewed)
            for read in before_import:
                read(self.dataset, new)
            for each in new.unused:
                self.outcome.leave_unused(each.where, each.reason)
            if stored and not self._has_other_file(row, stored):
                return new
            if picture := self._pictures.image_of(row):
                new.image, new.image_hashes = picture
                return new
        self._leave_out(row)
        return None

    def _has_other_file(self, row: Row, stored: Stored) -> bool:
        """Nothing is downloaded to be compared, and a published dataset's images stay."""
        if row.origin != Record.Origin.FILE or (row.is_public and words_agree(row, stored)):
            return False
        try:
            sha256 = self._pictures.hash_of(row)
        except UserError:
            # Without the picture, nothing tells a correction from another record of this id.
            if row.named_after_file or not words_agree(row, stored):
                raise
            return False
        return sha256 not in (stored["image__sha256"], stored["image__stored_sha256"])

    def _leave_out(self, row: Row) -> None:
        self.outcome.erased += 1
        if self._tombstones.match_whose(row):
            self._left_out.append(row)

    def _find_erased_owners(self) -> None:
        """A record that landed without its author was beyond that author's erasure until now."""
        rows, self._left_out, unknown = self._left_out, [], []
        stored = writing.find_records(self.dataset, rows) if rows else {}
        for row in rows:
            with suppress(UserError):
                if found := stored.get(key_of(row)):
                    if not self._has_other_file(row, found):
                        self.to_erase.add(found["pk"])
                elif row.origin == Record.Origin.FILE:
                    unknown.append((row, self._pictures.hash_of(row)))
        self.to_erase.update(each["pk"] for each in self.twins.find(unknown) if each)

    def _plan(self, mends: list[Mend], *, is_final: bool) -> list[Mend]:
        """Those that change their record. The others are counted, and with `is_final` these too."""
        for compare in before_mend if mends else ():
            compare(self.dataset, mends)
        changing = []
        for mend in mends:
            try:
                mending.plan(mend)
            except UserError as error:
                self.outcome.refuse(mend.new.row.where, error)
                continue
            if mending.brings_back_erased(mend, self._tombstones):
                self._leave_out(mend.new.row)
                continue
            if mend.does_anything:
                changing.append(mend)
            if is_final or not mend.does_anything:
                self._count(mend)
        return changing

    def _count(self, mend: Mend) -> None:
        row, stored, outcome = mend.new.row, mend.stored, self.outcome
        outcome.updated += mend.is_update
        outcome.unchanged += not mend.is_update
        outcome.differing += bool(mend.kept)
        is_elsewhere = key_of(row) != (stored["source__name"].casefold(), stored["external_id"])
        outcome.renamed += is_elsewhere or row.source in self.twins.known_as.values()
        for reason in mending.reasons(mend):
            outcome.leave_unused(row.where, reason)
        if mend.settles or (mend.review is not None and mend.labels):
            self._note_breaks(mend.new)

    def _note_breaks(self, new: NewRecord) -> None:
        self.outcome.breaks += (
            Refusal(printable(new.row.where), f"{attribute}: {' '.join(messages)}")
            for attribute, messages in new.breaks.items()
            if messages
        )

    def _write(self, records: list[NewRecord]) -> None:
        """Another import, a review, an erasure or a sweep may have come since the checks."""
        while True:
            with transaction.atomic():
                self.dataset.lock()
                records = self._not_erased(records)
                if not self._pictures.were_swept():
                    return self._land(records)
            records = [each for each in records if self._store_again(each)]

    def _not_erased(self, records: list[NewRecord]) -> list[NewRecord]:
        if not self._tombstones.refresh():
            return records
        self._pictures.forget()
        alive = []
        for each in records:
            if self._tombstones.match(each.row, each.image_hashes):
                self._leave_out(each.row)
            else:
                alive.append(each)
        return alive

    def _store_again(self, new: NewRecord) -> bool:
        try:
            if new.image_hashes:
                self._pictures.store_again(new.row, new.image)
        except UserError as error:
            self.outcome.refuse(new.row.where, error)
            return False
        return True

    def _land(self, records: list[NewRecord]) -> None:
        new, mends = self._match(self._with_images(records))
        if not self.dry_run and mends:
            writing.lock_records(each.stored["pk"] for each in mends)
        mends = self._plan(mends, is_final=True)
        if not self.dry_run:
            new = new[: self.claim(len(new))]
            pictured = [*new, *(each.new for each in mends if each.has_new_image)]
            images = writing.save_images(self.dataset, pictured)
            writing.save_records(self.dataset, new, images)
            self.twins.note_made([each.pk for each in new])
            if mends:
                mending.save(self.dataset, mends, images)
                self._pictures.discard(mending.drop_replaced_images(self.dataset, mends))
        self.outcome.created += len(new)
        for each in new:
            self._note_breaks(each)

    def _with_images(self, records: list[NewRecord]) -> list[NewRecord]:
        found = {each.image.pk for each in records if each.image_hashes} - {None}
        gone = found - set(self.dataset.images.filter(pk__in=found).values_list("pk", flat=True))
        for each in records:
            if each.image_hashes and each.image.pk in gone:
                self.outcome.refuse(each.row.where, "An erasure took its image. Import it again.")
        return [each for each in records if not each.image_hashes or each.image.pk not in gone]

    def _match(self, records: list[NewRecord]) -> tuple[list[NewRecord], list[Mend]]:
        """The rows that no record stands for, and the others with their records."""
        stored = writing.find_records(self.dataset, (each.row for each in records))
        self.twins.matched.update(each["pk"] for each in stored.values())
        mends, unknown = [], []
        for each in records:
            if found := stored.get(key_of(each.row)):
                mends.append(Mend(each, found))
            elif each.image_hashes:
                unknown.append(each)
            else:
                self.outcome.refuse(each.row.where, "Its record has just moved. Import it again.")
        twins = self.twins.find([(each.row, each.image.sha256) for each in unknown])
        pairs = list(zip(unknown, twins, strict=True))
        mends += [Mend(each, twin) for each, twin in pairs if twin]
        return [each for each, twin in pairs if not twin], mends


def storable(row: Row | Refusal) -> Row | Refusal:
    try:
        if isinstance(row, Row):
            check_storable(row)
    except UserError as error:
        return Refusal(row.where, str(error))
    return row
