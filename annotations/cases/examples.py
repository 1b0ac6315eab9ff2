"""Settled cases in the guidelines. Adding or removing one makes a new version of those."""

from collections import defaultdict
from itertools import starmap

from django.db import transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404

from annotations import labelling
from annotations.cases import blindness, threads
from annotations.models import Example, Label, Review, Task
from annotations.rejections import says_the_same
from annotations.schemes import changing, versions
from curation.models import Dataset, Record
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict

# They all load with the review screen.
MAX_EXAMPLES = 50


def shown(dataset: Dataset, user: User, version: int | None = None) -> list[Example]:
    """Those of one version, by default today's, with their labels under today's names.

    One is left out while its record is excluded, or no longer says what the example does.
    """
    version = version or dataset.scheme_version
    if version == 1:
        return []
    in_force = Q(added_in__lte=version) & (Q(removed_in=None) | Q(removed_in__gt=version))
    rows = Example.objects.filter(
        in_force, record__dataset=dataset, record__review__excluded_for=""
    )
    if not rows.exists():
        return []
    rows = rows.exclude(blindness.hidden_from(dataset, user)).order_by("added_in")
    found = list(rows.select_related("record__image", "record__source", "record__review"))
    now: dict[int, dict[str, Label]] = defaultdict(dict)
    for label in Label.objects.filter(record__in=[each.pk for each in found], retired=False):
        now[label.record_id][label.attribute] = label
    for example in found:
        carried = dict(starmap(versions.carrier(dataset, example.added_in), example.labels.items()))
        example.labels = {name: carried[name] for name in dataset.scheme if name in carried}
    return [each for each in found if _still_holds(each, now[each.pk])]


def _still_holds(example: Example, now: dict[str, Label]) -> bool:
    """An attribute that was added since is no part of it."""
    if example.labels.keys() & example.record.review.unassessed:
        return False
    return all(
        not label.awaits_correction and says_the_same(then, label.data)
        if (label := now.get(name))
        else then == labelling.NO_LABEL
        for name, then in example.labels.items()
    )


def in_force(record: Record) -> Example | None:
    return Example.objects.filter(record=record, removed_in=None).first()


def why_not(record: Record) -> str:
    """Blank if the record can become an example."""
    last = record.messages.order_by("pk").last()
    if not (last and last.settles):
        return "Settle the case first."
    if not Review.objects.filter(record=record, excluded_for="").exists():
        return "Only a record that is reviewed, and not excluded, can be an example."
    if record.tasks.exclude(state=Task.State.DONE).exists():
        return "This record waits for a reviewer or an admin, so its labels are not settled."
    return ""


@transaction.atomic
def add(record: Record, admin: User, explanation: str) -> Example:
    """Again for the same record, it takes the present labels and the new explanation."""
    explanation = threads.checked_text(explanation, "explanation")
    dataset = _locked(record)
    if refusal := why_not(record):
        raise Conflict(refusal, code="unsettled")
    labels = labelling.settled_labels(record)
    earlier = in_force(record)
    if earlier and (earlier.labels, earlier.explanation) == (labels, explanation):
        return earlier
    others = Example.objects.filter(record__dataset=dataset, removed_in=None).exclude(pk=record.pk)
    if others.count() >= MAX_EXAMPLES:
        raise Conflict(
            f"The guidelines take {MAX_EXAMPLES} examples. Remove one first.", code="full"
        )
    blindness.void(blindness.scored_checks().filter(record=record))
    # A version's own text outlives an erasure, so it names no record.
    changing.add_version(dataset, admin, [f"An example was {'changed' if earlier else 'added'}."])
    fields = {"labels": labels, "explanation": explanation, "added_in": dataset.scheme_version}
    example, _ = Example.objects.update_or_create(
        record=record, defaults=fields | {"removed_in": None}
    )
    return example


@transaction.atomic
def remove(record: Record, admin: User) -> None:
    dataset = _locked(record)
    if example := in_force(record):
        changing.add_version(dataset, admin, ["An example was removed."])
        example.removed_in = dataset.scheme_version
        example.save(update_fields=["removed_in"])


def _locked(record: Record) -> Dataset:
    record.dataset.lock()
    versions.refresh(record.dataset)
    labelling.lock(record)
    get_object_or_404(Record, pk=record.pk)
    return record.dataset
