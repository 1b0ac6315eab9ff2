"""Planted checks: a settled record, served again as a proposal with one label made wrong."""

import hashlib
import math
import random
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from django.db.models import Max, Min, QuerySet
from django.utils.crypto import salted_hmac

from annotations.context import rule_context
from annotations.independent import seats
from annotations.models import Claim, Proposal, Review, Task
from annotations.quality.comparing import same_answer
from annotations.review import checks
from annotations.review.offers import as_offered
from annotations.rules import check_review
from curation.models import Dataset, Record, Source
from modeling.schema.labels import CONCRETE
from modeling.schema.scheme import Scheme
from pairveil.core.accounts.models import User

RECORDS_TRIED = 12
SCORES_TRIED = 200

Labels = dict[str, dict[str, Any]]


def plantable(dataset: Dataset) -> QuerySet[Record]:
    """Records that a person settled, and that have a target whose evidence can be shown."""
    return (
        dataset.records.filter(review__excluded_for="", review__reviewer__isnull=False)
        .filter(labels__state=CONCRETE, labels__retired=False)
        .filter(review__unassessed=[])
        .exclude(labels__inherited=True)
        .exclude(labels__awaits_correction=True)
        .exclude(flags__resolved=False)
        # A hard case is no fair check, and its thread or example would give the answer away.
        .filter(messages=None)
        .exclude(tasks__state=Task.State.DISPUTED)
        .distinct()
    )


def plant_instead_of(
    task: Task, dataset: Dataset, user: User, source: Source | None
) -> Claim | None:
    """Now and then, an unsaved check to serve before this task.

    Only where the task has a proposal itself: among blank forms a check would stand out.
    """
    if task.kind != Task.Kind.FIRST or not task.proposed or not dataset.check_share:
        return None
    due = checks_before(user, dataset.check_share)(task.pk)
    if not due or due <= _served(dataset, user)[task.pk]:
        return None
    if (shown := seats.would_propose(dataset)) and not Task.objects.filter(shown, pk=task.pk):
        return None
    records = _sample(dataset, user, source)
    settled = [{label.attribute: label.data for label in each.labels.all()} for each in records]
    for record, labels in zip(records, settled, strict=True):
        if planted := _with_an_error(record, labels, settled):
            planted["before"] = task.pk
            _disguise(planted, record, task)
            return Claim(
                dataset=dataset, record=record, user=user, kind=Claim.Kind.CHECK, planted=planted
            )
    return None


def to_come(tasks: QuerySet[Task], dataset: Dataset, user: User, source: Source | None) -> int:
    """How many checks this person would meet in working through these tasks."""
    if not dataset.check_share:
        return 0
    due, served = checks_before(user, dataset.check_share), _served(dataset, user)
    shown = tasks.filter(seats.would_propose(dataset), kind=Task.Kind.FIRST, proposed=True)
    proposed = shown.values_list("pk", flat=True)
    owed = sum(max(0, due(task) - served[task]) for task in proposed.iterator())
    return _unseen(dataset, user, source).values("pk")[:owed].count()


def checks_before(user: User, share: float) -> Callable[[int], int]:
    """How many checks precede a task: a fixed draw in which each turn is a check by `share`."""
    key = salted_hmac("planted checks", str(user.pk), algorithm="sha256").digest()

    def count(task_id: int) -> int:
        draw = hashlib.blake2b(task_id.to_bytes(8), key=key, digest_size=6).digest()
        return int(math.log((int.from_bytes(draw) + 1) / 256**6, share))

    return count


def _served(dataset: Dataset, user: User) -> Counter[int]:
    return Counter(checks.given_to(dataset, user).values_list("planted__before", flat=True))


def _unseen(dataset: Dataset, user: User, source: Source | None) -> QuerySet[Record]:
    unseen = plantable(dataset).exclude(review__reviewer=user).exclude(claims__user=user)
    return unseen.filter(source=source) if source else unseen


def _sample(dataset: Dataset, user: User, source: Source | None) -> list[Record]:
    """A few records that this person has never seen, from a random place in the dataset."""
    ids = _unseen(dataset, user, source).order_by("pk").values_list("pk")
    ends = Review.objects.aggregate(low=Min("pk"), high=Max("pk"))
    pivot = random.randint(ends["low"] or 0, ends["high"] or 0)
    chosen = list(ids.filter(pk__gte=pivot)[:RECORDS_TRIED]) or list(ids[:RECORDS_TRIED])
    found = dataset.records.filter(pk__in=[pk for (pk,) in chosen])
    records = list(found.select_related("review", "image", "source").prefetch_related("labels"))
    random.shuffle(records)
    return records


def _disguise(planted: dict[str, Any], record: Record, task: Task) -> None:
    """Give a check the name, score and boxes of a model. A person's boxes would betray it."""
    usable = Proposal.objects.filter(content__isnull=False).defer("raw_reply")
    # "privacy" sorts first, and is the one that a reviewer is told of.
    if not (real := usable.filter(record=task.record_id).order_by("agent", "-pk").first()):
        return
    alike = usable.filter(record__dataset=task.dataset_id, agent=real.agent, model=real.model)
    own = alike.filter(record=record).order_by("pk").last()
    # The task's own score would be seen twice in a row.
    others = alike.exclude(record=task.record_id).values_list("score", flat=True)
    score = own.score if own else random.choice(list(others[:SCORES_TRIED]) or [real.score])
    planted["proposed_by"] = {"model": real.model, "score": score}
    proposed = own.content if own and own.content else {}
    for name, label in planted["proposal"]["labels"].items():
        label.pop("regions", None)
        if label["state"] == CONCRETE and (boxes := (proposed.get(name) or {}).get("regions")):
            label["regions"] = boxes


def _with_an_error(record: Record, labels: Labels, others: list[Labels]) -> dict[str, Any] | None:
    """The rules must find nothing wrong with it: the check is of the reviewer, not of them."""
    dataset, review = record.dataset, record.review
    context, scheme = rule_context(record, dataset), dataset.scheme
    true = as_offered(scheme, {"question": review.question, "answers": review.answers}, labels)
    for name, wrong in _wrong_labels(scheme, true["labels"], others):
        checked = check_review(true["utility"], true["labels"] | {name: wrong}, context)
        if not checked.blocking and not same_answer(
            scheme[name], checked.labels[name], labels[name]
        ):
            return {
                "attribute": name,
                "truth": labels[name],
                "proposal": as_offered(scheme, checked.utility, checked.labels),
            }
    return None


def _wrong_labels(
    scheme: Scheme, labels: Labels, others: list[Labels]
) -> Iterator[tuple[str, dict[str, Any]]]:
    targets = [name for name, label in labels.items() if label["state"] == CONCRETE]
    for name in random.sample(targets, len(targets)):
        # Another record's value comes first, so that it looks like any proposal's.
        seen = [each[name].get("value", "") for each in others if name in each]
        spare = scheme[name].spare_values
        values = (*random.sample(seen, len(seen)), *random.sample(spare, len(spare)))
        yield from ((name, wrong) for wrong in scheme[name].wrong_labels(labels[name], values))
