"""What a new record brings to review: a task and perhaps a proposal, or inherited labels."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from annotations.browse import search
from annotations.context import income_settings
from annotations.models import Change, Label, Proposal, Review, Task
from annotations.rules import Context, inherit_label
from curation.importing.bulk import insert
from curation.importing.hooks import Intake, Landed, Reading, intakes
from curation.models import Dataset, Record
from curation.rows import Row
from modeling.schema.attributes import ATTRIBUTES
from modeling.schema.labels import EMPTY
from pairveil.core.errors import UserError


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


def write_labels(dataset: Dataset, arrivals: Sequence[Landed]) -> None:
    waiting = [each for each in arrivals if not each.brought.reviewed]
    insert(Task, (_task(dataset, each) for each in waiting))
    insert(Proposal, (_proposal(each) for each in waiting if each.brought.annotations))

    settled = [each for each in arrivals if each.brought.reviewed]
    insert(Review, ({"record_id": each.record_id, **_utility(each)} for each in settled))
    insert(Change, map(_first_change, settled))
    Label.objects.bulk_create(label for each in settled for label in _inherited(each))
    search.index([each.record_id for each in arrivals])


def _task(dataset: Dataset, landed: Landed) -> dict[str, Any]:
    return {
        "dataset_id": dataset.pk,
        "record_id": landed.record_id,
        "source_id": landed.source_id,
        "proposed": bool(landed.brought.annotations),
    }


def _proposal(landed: Landed) -> dict[str, Any]:
    return {
        "record_id": landed.record_id,
        "agent": Proposal.Agent.PRIVACY.value,
        "model": Proposal.IMPORTED,
        "content": landed.brought.labels,
    }


def _utility(landed: Landed) -> dict[str, Any]:
    return {"question": landed.row.question, "answers": landed.row.answers}


def _first_change(landed: Landed) -> dict[str, Any]:
    new = {"utility": _utility(landed), **landed.brought.annotations}
    return {"record_id": landed.record_id, "action": Change.Action.IMPORTED.value, "new": new}


def _inherited(landed: Landed) -> Iterator[Label]:
    record, breaks = Record(pk=landed.record_id), landed.brought.breaks
    for attribute, data in landed.brought.annotations.items():
        yield Label.build(record, attribute, data, inherited=True, breaks=breaks[attribute])


intakes.append(Intake(read_labels, write_labels))
