"""The records whose reviews differ, and an admin's word on them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.http import Http404

from annotations import labelling
from annotations.independent import opinions
from annotations.independent.comparing import EXCLUSION, UTILITY, Part, Reading, differences, merged
from annotations.models import Claim, Opinion, Task
from annotations.review import offers, outcomes
from annotations.review.queue import claim_of
from curation.models import Dataset
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, Invalid, Problem


class Disagreement(NamedTuple):
    task: Task
    readings: list[Reading]
    # `excluded_for`, `utility` and attributes' names.
    differs: list[str]


def waiting(dataset: Dataset) -> QuerySet[Task]:
    given = Opinion.objects.filter(state=Opinion.State.GIVEN).select_related("user")
    return (
        dataset.tasks.filter(state=Task.State.DISPUTED)
        .select_related("record__image", "record__source", "record__review")
        .prefetch_related(Prefetch("opinions", given))
        .order_by("pk")
    )


def read(task: Task) -> Disagreement:
    """For a task from `waiting`."""
    dataset = task.record.dataset = task.dataset
    readings = opinions.read(dataset, task.opinions.all())
    return Disagreement(task, readings, differences(dataset, readings))


def find(dataset: Dataset, task_id: int) -> Disagreement:
    if task := waiting(dataset).filter(pk=task_id).first():
        return read(task)
    raise _why_not_waiting(dataset, task_id)


def chosen_body(found: Disagreement, choices: Mapping[str, str]) -> Part:
    """The review that takes each differing part from the opinion whose id `choices` gives."""
    body = merged(found.task.record, found.readings)
    reviews = {str(each.opinion.pk): each for each in found.readings if each.opinion.body}
    unchosen = []
    for name in found.differs:
        review = reviews.get(choices.get(name, ""))
        if name == UTILITY and review:
            body[UTILITY] = review.utility
        elif review and name in review.labels:
            body["labels"][name] = review.labels[name]
        elif name != EXCLUSION:
            unchosen.append(Problem(name, "required", "Choose one of the answers."))
    if unchosen:
        raise Invalid(unchosen)
    return body


@transaction.atomic
def settle(dataset: Dataset, admin: User, task_id: int, body: Mapping[str, Any]) -> Claim:
    """`body` is a review body, or has `exclude_for`. The same one again changes nothing."""
    claim = _claim(dataset, admin, task_id)
    if reason := body.get("exclude_for"):
        return outcomes.exclude(dataset, admin, claim.pk, reason)
    return outcomes.submit(dataset, admin, claim.pk, body)


def _claim(dataset: Dataset, admin: User, task_id: int) -> Claim:
    tasks = dataset.tasks.select_related("record__review").filter(pk=task_id)
    if task := tasks.first():
        labelling.lock(task.record)
    if task := tasks.filter(state=Task.State.DISPUTED).first():
        task.record.dataset = dataset
        claim = claim_of(task, dataset, admin)
        claim.kind = Claim.Kind.SETTLEMENT
        return offers.start(claim).claim
    ended = (Claim.Outcome.SUBMITTED, Claim.Outcome.EXCLUDED)
    mine = Claim.objects.filter(task__in=tasks, user=admin, kind=Claim.Kind.SETTLEMENT)
    if earlier := mine.filter(outcome__in=ended).last():
        return earlier
    raise _why_not_waiting(dataset, task_id)


def _why_not_waiting(dataset: Dataset, task_id: int) -> Exception:
    task = dataset.tasks.filter(pk=task_id, compared=True).first()
    if task is None:
        return Http404("There is no such disagreement. Its record may have been erased.")
    if task.state == Task.State.FLAGGED:
        return Conflict("This record has been flagged. Deal with its flag first.")
    return Conflict("This disagreement has been settled already.")
