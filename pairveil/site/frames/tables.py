"""A dataset's work as flat tables, for data frames. Never an author, and never a hidden verdict."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotations.models import Change, Label, Proposal, Review, Task
from audits.models import Seat
from curation.models import Dataset
from modeling.schema.labels import EMPTY

Cells = tuple[Any, ...]
_RECORD = {"record": "record", "source": "record__source__name", "source_id": "record__external_id"}
_EVIDENCE = ("subject", "quote", "note", "hardness", "certainty", "regions")
_APART = {"state", "value", *_EVIDENCE}


class Page(NamedTuple):
    columns: list[str]
    rows: list[Cells]
    # What to pass as `after` for the next page. None on the last.
    next: int | None


def _slice(
    rows: QuerySet[Any], after: int, limit: int, *fields: str
) -> tuple[list[Cells], int | None]:
    """Paged by id, so that a late page costs no more, and work meanwhile shifts no row."""
    found = list(rows.filter(pk__gt=after).order_by("pk").values_list("pk", *fields)[: limit + 1])
    return [each[1:] for each in found[:limit]], found[limit - 1][0] if found[limit:] else None


def labels(dataset: Dataset, after: int, limit: int, empty: bool = False) -> Page:
    """A row for each annotation of `limit` records. With `empty`, also where nothing was found."""
    reviews = Review.objects.filter(record__dataset=dataset, excluded_for="")
    fields = (*_RECORD.values(), "reviewer__username", "updated_at", "unassessed")
    records, last = _slice(reviews, after, limit, *fields)
    stored = Label.objects.annotations(dataset.pk).filter(
        record__gt=after, record__lte=records[-1][0] if records else 0
    )
    found: dict[int, dict[str, Cells]] = defaultdict(dict)
    for pk, attribute, *label in stored.values_list(
        "record", "attribute", "data", "written_by__username", "inherited", "awaits_correction"
    ):
        found[pk][attribute] = tuple(label)
    rows, attributes = [], list(dataset.scheme)
    for *record, reviewer, at, unassessed in records:
        blank = ({"state": EMPTY}, reviewer, reviewer is None, False)
        own, at = found[record[0]], at.isoformat().replace("+00:00", "Z")
        for name in attributes:
            if name in own or (empty and name not in unassessed):
                data, writer, *marks = own.get(name, blank)
                answer = (name, data["state"], data.get("value"), writer)
                details = {key: each for key, each in data.items() if key not in _APART}
                rows.append((*record, *answer, *map(data.get, _EVIDENCE), *marks, at, details))
    columns = [*_RECORD, "attribute", "state", "value", "reviewer", *_EVIDENCE]
    return Page([*columns, "inherited", "awaits_correction", "reviewed_at", "details"], rows, last)


def history(dataset: Dataset, after: int, limit: int) -> Page:
    """A row for each field that one of `limit` changes touched."""
    fields = ("pk", *_RECORD.values(), "at", "user__username", "action", "reason", "old", "new")
    changes, last = _slice(Change.objects.filter(record__dataset=dataset), after, limit, *fields)
    rows = [
        (*change, field, old.get(field), new.get(field))
        for *change, old, new in changes
        for field in new | old or [None]
    ]
    columns = ["change", *_RECORD, "at", "user", "action", "reason", "field", "old", "new"]
    return Page(columns, rows, last)


def verdicts(dataset: Dataset, after: int, limit: int, audit: int | None = None) -> Page:
    """A row for each verdict on an item whose three verdicts are all in."""
    fields = {"audit": "audit__name", "item": "item"}
    fields |= {column: f"item__{field}" for column, field in _RECORD.items()}
    fields |= {"attribute": "item__attribute", "auditor": "user__username"}
    fields |= {name: name for name in ("verdict", "comment", "judged_at")}
    fields |= {"unanimous": "item__unanimous", "final_verdict": "item__verdict"}
    fields |= {"decided_by": "item__decided_by__username", "basis": "item__basis"}
    seats = Seat.objects.revealed().filter(Q(audit=audit) if audit else Q(), audit__dataset=dataset)
    return Page(list(fields), *_slice(seats, after, limit, *fields.values()))


def progress(dataset: Dataset) -> Page:
    """A row for each source."""
    proposals = Proposal.objects.filter(
        record=OuterRef("pk"), agent=Proposal.Agent.PRIVACY, content__isnull=False
    )
    tasks = Task.objects.filter(record=OuterRef("pk"))
    counted = {
        "records": None,
        "proposed": Q(Exists(proposals)),
        "reviewed": Q(review__isnull=False),
        "excluded": Q(review__excluded_for__gt=""),
        "waiting": Q(Exists(tasks.filter(state=Task.State.OPEN))),
        "flagged": Q(Exists(tasks.filter(state=Task.State.FLAGGED))),
        "disputed": Q(Exists(tasks.filter(state=Task.State.DISPUTED))),
    }
    rows: Any = dataset.records.values_list("source__name").order_by("source__name")
    counts = {f"{name}_count": Count("pk", filter=which) for name, which in counted.items()}
    return Page(["source", *counted], list(rows.annotate(**counts)), None)
