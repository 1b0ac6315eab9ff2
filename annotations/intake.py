"""What a new record brings to review: a task and perhaps a proposal, or inherited labels."""

from collections.abc import Iterator, Sequence
from typing import Any

from annotations.browse import search
from annotations.context import income_settings
from annotations.models import Change, Label, Proposal, Review, Task
from annotations.rules import Context, inherit_label
from curation.hooks import NewRecord, before_import, on_import
from curation.importing.bulk import insert
from curation.models import Dataset, Record
from modeling.schema.labels import EMPTY
from pairveil.core.errors import UserError


@before_import
def read_labels(dataset: Dataset, new: NewRecord) -> None:
    row = new.row
    if row.labels is None:
        # Nobody has assessed it, whatever the import says of its file.
        new.reviewed = False
        return
    context = Context(
        caption=row.caption,
        body=row.body,
        comments=tuple(row.comments),
        has_author=row.has_author or bool(row.author),
        income=income_settings(dataset),
        scheme=dataset.scheme,
    )
    for attribute in dataset.scheme:
        label, findings = inherit_label(attribute, row.labels.get(attribute, {}), context)
        if errors := [each.message for each in findings if each.severity == "error"]:
            raise UserError(f"Its {attribute} label cannot be read. {' '.join(errors)}")
        new.labels[attribute] = label
        new.breaks[attribute] = [each.message for each in findings] if new.reviewed else []


@on_import
def write_labels(dataset: Dataset, records: Sequence[NewRecord]) -> None:
    waiting = [each for each in records if not each.reviewed]
    insert(Task, (_task(dataset, each) for each in waiting))
    insert(Proposal, (_proposal(each) for each in waiting if _annotations(each)))

    reviewed = [each for each in records if each.reviewed]
    insert(Review, ({"record_id": each.pk, **_utility(each)} for each in reviewed))
    insert(Change, map(_first_change, reviewed))
    Label.objects.bulk_create(label for each in reviewed for label in _inherited(each))
    search.index([each.pk for each in records])


def _annotations(new: NewRecord) -> dict[str, dict[str, Any]]:
    return {name: label for name, label in new.labels.items() if label["state"] != EMPTY}


def _task(dataset: Dataset, new: NewRecord) -> dict[str, Any]:
    return {
        "dataset_id": dataset.pk,
        "record_id": new.pk,
        "source_id": new.source_id,
        "proposed": bool(_annotations(new)),
    }


def _proposal(new: NewRecord) -> dict[str, Any]:
    return {
        "record_id": new.pk,
        "agent": Proposal.Agent.PRIVACY.value,
        "model": Proposal.IMPORTED,
        "content": new.labels,
    }


def _utility(new: NewRecord) -> dict[str, Any]:
    return {"question": new.row.question, "answers": new.row.answers}


def _first_change(new: NewRecord) -> dict[str, Any]:
    content = {"utility": _utility(new), **_annotations(new)}
    return {"record_id": new.pk, "action": Change.Action.IMPORTED.value, "new": content}


def _inherited(new: NewRecord) -> Iterator[Label]:
    record = Record(pk=new.pk)
    for attribute, data in _annotations(new).items():
        yield Label.build(record, attribute, data, inherited=True, breaks=new.breaks[attribute])
