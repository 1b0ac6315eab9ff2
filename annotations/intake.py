"""What a new record brings to review: a task and perhaps a proposal, or inherited labels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from annotations.browse import search
from annotations.context import income_settings
from annotations.models import Change, Label, Proposal, Review, Task
from annotations.rules import Context, inherit_label, match_labels
from annotations.schemes.changing import mend_queue
from curation.hooks import NewRecord, before_import, on_import
from curation.importing.bulk import insert
from curation.models import Dataset, Record
from curation.rows import Unused
from modeling.schema.labels import EMPTY
from pairveil.core.errors import UserError

Labels = dict[str, dict[str, Any]]
_NOT_IN_SCHEME = (
    "The dataset's scheme has no attribute that takes it. To keep these labels, add the "
    "attribute to the scheme, and import the file again."
)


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
    entries, unknown = match_labels(row.labels, dataset.scheme)
    new.unused += (Unused(f"The label {name}", _NOT_IN_SCHEME) for name in unknown)
    for attribute in dataset.scheme:
        # An entry that says "none" takes a proposal back, and a missing one does not.
        entry = entries.get(attribute) or row.labels.get(attribute)
        if not entry or attribute in row.unassessed:
            continue
        label, findings = inherit_label(attribute, entry, context)
        if errors := [each.message for each in findings if each.severity == "error"]:
            raise UserError(f"Its {attribute} label cannot be read. {' '.join(errors)}")
        new.labels[attribute] = label
        if new.reviewed:
            new.breaks[attribute] = [each.message for each in findings if each.blocks]


@on_import
def write_labels(dataset: Dataset, records: Sequence[NewRecord]) -> None:
    waiting = [each for each in records if not each.reviewed]
    insert(Task, (_task(dataset, each) for each in waiting))
    empty = {name: {"state": EMPTY} for name in dataset.scheme}
    propose({each.pk: empty | each.labels for each in waiting})
    inherit(dataset, [each for each in records if each.reviewed])
    search.index([each.pk for each in records])


def propose(labels: Mapping[int, Labels]) -> None:
    """By record. One whose labels are all empty gets no proposal."""
    origin = {"agent": Proposal.Agent.PRIVACY.value, "model": Proposal.IMPORTED}
    filled = ((pk, each) for pk, each in labels.items() if _annotations(each))
    insert(Proposal, ({"record_id": pk, "content": each, **origin} for pk, each in filled))


def inherit(dataset: Dataset, records: Sequence[NewRecord]) -> None:
    """Make the records reviewed, with their rows' labels."""
    insert(Review, (_review(dataset, each) for each in records))
    contents = {
        each.pk: {"utility": _utility(each), **_annotations(each.labels)} for each in records
    }
    insert(Change, (first_change(dataset, pk, content) for pk, content in contents.items()))
    Label.objects.bulk_create(label for each in records for label in inherited(each, each.labels))
    if any(each.row.unassessed for each in records):
        mend_queue(dataset)


def first_change(dataset: Dataset, pk: int, content: Labels) -> dict[str, Any]:
    return {
        "record_id": pk,
        "action": Change.Action.IMPORTED.value,
        "new": content,
        "scheme_version": dataset.scheme_version,
    }


def inherited(new: NewRecord, labels: Labels) -> Iterator[Label]:
    record = Record(pk=new.pk)
    for attribute, data in _annotations(labels).items():
        yield Label.build(record, attribute, data, inherited=True, breaks=new.breaks[attribute])


def _annotations(labels: Labels) -> Labels:
    return {name: label for name, label in labels.items() if label["state"] != EMPTY}


def _task(dataset: Dataset, new: NewRecord) -> dict[str, Any]:
    return {
        "dataset_id": dataset.pk,
        "record_id": new.pk,
        "source_id": new.source_id,
        "proposed": bool(_annotations(new.labels)),
    }


def _review(dataset: Dataset, new: NewRecord) -> dict[str, Any]:
    return {
        "record_id": new.pk,
        "scheme_version": dataset.scheme_version,
        "unassessed": [name for name in dataset.scheme if name in new.row.unassessed],
        **_utility(new),
    }


def _utility(new: NewRecord) -> dict[str, Any]:
    return {"question": new.row.question, "answers": new.row.answers}
