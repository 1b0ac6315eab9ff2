"""Store a lab's own proposals on records that exist. Pages, the API and the command call this."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import F

from annotations.context import rule_context
from annotations.models import Proposal, Task
from annotations.own_models.reading import IDS, UTILITY, Proposed, Reader, check, in_words
from curation.importing.outcome import Outcome
from curation.importing.screening import printable
from curation.models import Dataset, Record
from curation.rows import Refusal, Unused
from curation.sources.containers import NO_HEADER, read_all
from curation.sources.folders import File
from curation.sources.items import Item
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Report

BATCH_ROWS = 400
UNUSED_NAMED = 100
PRIVACY = Proposal.Agent.PRIVACY.value
_REPORTED = ("created", "updated", "unchanged", "refused", "unused", "breaks")
_NO_ID = "A table of proposals needs an id column, and labels or a question beside it."
Entry = Item | Refusal | Unused
# A record, a model and an agent.
Key = tuple[int, str, str]


def rows_of(file: File) -> Iterator[Entry]:
    try:
        rows = read_all(file, lambda header: header.has(*IDS) and len(header.names) > 1)
        yield next(rows, Refusal(file.name, "The file has no rows."))
        yield from rows
    except UserError as error:
        yield Refusal(file.name, _NO_ID if str(error) == NO_HEADER else str(error))


def add_proposals(
    dataset: Dataset,
    rows: Iterable[Entry],
    *,
    model: str = "",
    source: str = "",
    by: User | None = None,
    report: Report = lambda stage, done, total: None,
) -> dict[str, Any]:
    """`model` and `source` serve the rows that name none. The same rows again add nothing."""
    reader, adder = Reader(dataset.scheme, source.strip(), model.strip()), _Adder(dataset)
    outcome, rest, done = adder.outcome, iter(rows), 0
    while batch := list(islice(rest, BATCH_ROWS)):
        adder.add(batch, reader)
        report("Adding proposals", done := done + len(batch), 0)
    if changed := outcome.created + outcome.updated:
        log_access(by, dataset.pk, "added proposals", f"{changed:,} rows")
    reason = "A proposal has no such field, and the dataset no such attribute."
    for name in islice(reader.unused, UNUSED_NAMED):
        outcome.leave_unused(name, reason)
    whole = outcome.as_dict()
    return {key: whole[key] for key in _REPORTED}


class _Adder:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self.outcome = dataset, Outcome()
        # A hash of each part that has come, by a hash of its record, model and name.
        self._seen: dict[int, int] = {}

    def add(self, batch: list[Entry], reader: Reader) -> None:
        for sheet in (each for each in batch if isinstance(each, Unused)):
            self.outcome.leave_unused(sheet.where, sheet.reason.replace(NO_HEADER, _NO_ID))
        read = [_read(each, reader) for each in batch if not isinstance(each, Unused)]
        records = self._records({each.external_id for each in read if isinstance(each, Proposed)})
        accepted = []
        for each in read:
            try:
                if isinstance(each, Refusal):
                    raise UserError(each.reason)
                record = _one_of(records[each.external_id], each)
                check(each, rule_context(record, self._dataset))
                if self._is_first(record.pk, each):
                    accepted.append((record.pk, each))
                else:
                    self.outcome.unchanged += 1
            except UserError as error:
                self.outcome.refuse(each.where, error)
        self._write(accepted)

    def _records(self, ids: set[str]) -> dict[str, list[Record]]:
        found = Record.objects.filter(source__in=self._dataset.sources.all())
        found = found.annotate(excluded_for=F("review__excluded_for")).select_related("source")
        records: dict[str, list[Record]] = defaultdict(list)
        for record in found.filter(external_id__in=map(printable, ids)):
            records[record.external_id].append(record)
        others = {pk: x for x in ids - records.keys() if (pk := self._by_other_id.get(x))}
        for record in found.filter(pk__in=others):
            records[others[record.pk]].append(record)
        return records

    @cached_property
    def _by_other_id(self) -> dict[str, int | None]:
        """None where several records have it."""
        found: dict[str, int | None] = {}
        for pk, ids in self._dataset.records.exclude(other_ids=[]).values_list("pk", "other_ids"):
            found |= {each: None if each in found else pk for each in ids}
        return found

    def _is_first(self, pk: int, row: Proposed) -> bool:
        parts = {hash((pk, row.model, name)): hash(repr(part)) for name, part in row.parts.items()}
        if any(self._seen.get(key, part) != part for key, part in parts.items()):
            raise UserError("An earlier row gives this model another answer here. Keep one.")
        is_first = not parts.keys() <= self._seen.keys()
        self._seen |= parts
        return is_first

    @transaction.atomic
    def _write(self, rows: list[tuple[int, Proposed]]) -> None:
        # An erasure may have come since the checks, and so may the same rows.
        self._dataset.lock()
        records = Record.objects.filter(pk__in={pk for pk, _ in rows})
        alive = set(records.values_list("pk", flat=True))
        models = {row.model for _, row in rows}
        own = Proposal.objects.filter(record__in=alive, model__in=models, prompt_version="")
        stored = {(each.record_id, each.model, each.agent): each for each in own.order_by("pk")}
        given: dict[Key, Proposal] = {}
        for pk, row in rows:
            for agent, content in _by_agent(row).items() if pk in alive else ():
                key = pk, row.model, agent
                new = given.setdefault(key, Proposal(record_id=pk, model=row.model, agent=agent))
                new.content = (new.content or {}) | content
                new.score = _lowest(new.score, row.score)
        changed = {key: new for key, new in given.items() if _differs(new, stored.get(key))}
        Proposal.objects.bulk_create(changed.values())
        labelled = [pk for pk, _, agent in changed if agent == PRIVACY]
        Task.objects.filter(record__in=labelled, proposed=False).update(proposed=True)
        for pk, row in rows:
            keys = [key for agent in _by_agent(row) if (key := (pk, row.model, agent)) in changed]
            if pk not in alive:
                self.outcome.refuse(row.where, "Its record was erased meanwhile.")
            else:
                self._count(row, keys, stored)

    def _count(self, row: Proposed, changed: list[Key], stored: dict[Key, Proposal]) -> None:
        if not changed:
            self.outcome.unchanged += 1
            return
        if stored.keys().isdisjoint(changed):
            self.outcome.created += 1
        else:
            self.outcome.updated += 1
        if row.findings:
            reason = " ".join(map(in_words, row.findings))
            self.outcome.breaks.append(Refusal(printable(row.where), reason))


def _read(row: Item | Refusal, reader: Reader) -> Proposed | Refusal:
    try:
        return row if isinstance(row, Refusal) else reader.read(row.where, row.fields)
    except UserError as error:
        return Refusal(row.where, str(error))


def _one_of(records: list[Record], row: Proposed) -> Record:
    named = [each for each in records if row.source.casefold() in ("", each.source.name.casefold())]
    sources = " and ".join(sorted(each.source.name for each in records))
    if not records:
        raise UserError(f"No record has the id {row.external_id!r}.")
    if not named:
        raise UserError(f"The id {row.external_id!r} is in {sources}, and not in {row.source}.")
    if len(named) > 1:
        raise UserError(f"The id {row.external_id!r} is in {sources}. Name the row's source.")
    if getattr(named[0], "excluded_for", ""):
        raise UserError("Its record is excluded from the dataset.")
    return named[0]


def _by_agent(row: Proposed) -> dict[str, Any]:
    labels = {name: part for name, part in row.parts.items() if name != UTILITY}
    contents = {PRIVACY: labels, Proposal.Agent.UTILITY.value: row.parts.get(UTILITY)}
    return {agent: content for agent, content in contents.items() if content}


def _differs(new: Proposal, old: Proposal | None) -> bool:
    """Also carries over what the model said before of the attributes that `new` leaves out."""
    if old is None or old.content is None:
        return True
    if new.content is not None and old.content.keys() - new.content.keys():
        new.content, new.score = old.content | new.content, _lowest(old.score, new.score)
    return (new.content, new.score) != (old.content, old.score)


def _lowest(*scores: float | None) -> float | None:
    return min((each for each in scores if each is not None), default=None)
