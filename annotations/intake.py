"""What a new record brings to review: a task and perhaps a proposal, or inherited labels."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from annotations.context import income_settings
from annotations.models import Change, Label, Proposal, Review, Task
from annotations.rules import Context, inherit_label
from curation.importing.hooks import Intake, Reading, intakes
from curation.models import Dataset, Record
from curation.rows import Row
from modeling.vocabulary import ATTRIBUTES, EMPTY
from pairveil.errors import UserError


class Brought(NamedTuple):
    labels: dict[str, dict[str, Any]]
    breaks: dict[str, list[str]]
    reviewed: bool

    @property
    def annotations(self) -> dict[str, dict[str, Any]]:
        return {name: label for name, label in self.labels.items() if label["state"] != EMPTY}


def read_labels(dataset: Dataset, row: Row, reviewed: bool) -> Reading:
    """A row that brings no labels was assessed by nobody, so it is never taken as reviewed."""
    if row.labels is None:
        return Reading(Brought({}, {}, reviewed=False))
    context = Context(
        caption=row.caption,
        body=row.body,
        comments=tuple(row.comments),
        has_author=row.has_author or bool(row.author),
        income=income_settings(dataset),
    )
    brought = Brought({}, {}, reviewed)
    for attribute in ATTRIBUTES:
        label, findings = inherit_label(attribute, row.labels.get(attribute, {}), context)
        if errors := [each.message for each in findings if each.severity == "error"]:
            raise UserError(f"Its {attribute} label cannot be read. {' '.join(errors)}")
        brought.labels[attribute] = label
        brought.breaks[attribute] = [each.message for each in findings] if reviewed else []
    listed = [f"{name}: {' '.join(found)}" for name, found in brought.breaks.items() if found]
    return Reading(brought, listed)


def write_labels(dataset: Dataset, arrivals: Sequence[tuple[Record, Brought]]) -> None:
    waiting = [(record, brought) for record, brought in arrivals if not brought.reviewed]
    Task.objects.bulk_create(
        Task(
            dataset_id=dataset.pk,
            record_id=record.pk,
            source_id=record.source_id,
            proposed=bool(brought.annotations),
        )
        for record, brought in waiting
    )
    Proposal.objects.bulk_create(
        Proposal(
            record_id=record.pk,
            agent=Proposal.Agent.PRIVACY,
            model=Proposal.IMPORTED,
            content=brought.labels,
        )
        for record, brought in waiting
        if brought.annotations
    )

    settled = [(record, brought) for record, brought in arrivals if brought.reviewed]
    Review.objects.bulk_create(
        Review(record_id=record.pk, question=record.question, answers=record.answers)
        for record, _ in settled
    )
    Label.objects.bulk_create(label for each in settled for label in _inherited(*each))
    Change.objects.bulk_create(_first_change(*each) for each in settled)


def _inherited(record: Record, brought: Brought) -> Iterator[Label]:
    for attribute, data in brought.annotations.items():
        yield Label.build(record, attribute, data, inherited=True, breaks=brought.breaks[attribute])


def _first_change(record: Record, brought: Brought) -> Change:
    new = {"utility": {"question": record.question, "answers": record.answers}}
    return Change(record_id=record.pk, action=Change.Action.IMPORTED, new=new | brought.annotations)


intakes.append(Intake(read_labels, write_labels))
