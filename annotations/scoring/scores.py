"""Store scores, and let them order the review queue."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import F, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.expressions import Combinable
from django.db.models.functions import Abs, Cast, Coalesce, Round

from annotations.models import Score, ScoredConcept, Scoring, Task
from curation.models import Dataset, Image

# A transaction's worth of rows: few enough that reviewers do not notice it.
BATCH = 500
# From 0, served last, to 1, served first.
URGENCY: dict[str, Combinable] = {
    Scoring.Order.PRIVATE.value: F("probability"),
    Scoring.Order.UNCERTAIN.value: 1 - Abs(2 * F("probability") - 1),
}
# Scored tasks lie between corrections and the unscored, whose priority is 0.
PRIORITY_STEPS = 100_000


def current_scoring(dataset: Dataset) -> Scoring | None:
    return dataset.scorings.order_by("pk").last()


def unscored(scoring: Scoring) -> QuerySet[Image]:
    return Image.objects.filter(dataset_id=scoring.dataset_id).exclude(score__scoring=scoring)


@transaction.atomic
def store_scores(scoring: Scoring, entries: Mapping[int, Mapping[str, Any]]) -> None:
    """Takes the lines of `pairveil privlex score` by image id. Erased images are passed over."""
    ids = list(unscored(scoring).filter(pk__in=entries).values_list("pk", flat=True))
    Score.objects.filter(pk__in=ids).delete()
    Score.objects.bulk_create(
        Score(
            image_id=id,
            scoring=scoring,
            probability=entries[id]["probability"],
            risks=entries[id]["risks"],
            unreadable=bool(entries[id]["error"]),
        )
        for id in ids
    )
    ScoredConcept.objects.bulk_create(
        ScoredConcept(score_id=id, name=each["name"], sign=each["sign"], detected=each["detected"])
        for id in ids
        for each in entries[id]["concepts"]
    )
    for risky in (True, False):
        alike = [id for id in ids if entries[id]["high_risk"] is risky]
        Image.objects.filter(pk__in=alike).update(high_risk=risky)
    _prioritise(_waiting(scoring.dataset).filter(record__image__in=ids), scoring.queue_order)


def order_queue(dataset: Dataset) -> None:
    """Bring every waiting task's priority in line with the current scoring's order."""
    waiting = list(_waiting(dataset).values_list("pk", flat=True))
    for start in range(0, len(waiting), BATCH):
        scoring = current_scoring(dataset)
        order = scoring.queue_order if scoring else Scoring.Order.IMPORT
        _prioritise(Task.objects.filter(pk__in=waiting[start : start + BATCH]), order)


def remove_scores(dataset: Dataset) -> None:
    scored = Score.objects.filter(scoring__dataset=dataset).values_list("pk", flat=True)
    while ids := list(scored[:BATCH]):
        with transaction.atomic():
            Image.objects.filter(pk__in=ids).update(high_risk=False)
            Score.objects.filter(pk__in=ids).delete()
    dataset.scorings.all().delete()
    order_queue(dataset)


def _waiting(dataset: Dataset) -> QuerySet[Task]:
    """Corrections keep their place at the front."""
    tasks = Task.objects.filter(dataset=dataset, kind=Task.Kind.FIRST)
    return tasks.exclude(state=Task.State.DONE)


def _prioritise(tasks: QuerySet[Task], order: str) -> None:
    if order not in URGENCY:
        tasks.exclude(priority=0).update(priority=0)
        return
    priority = Cast(Round(-1 - PRIORITY_STEPS * URGENCY[order]), IntegerField())
    score = Score.objects.filter(image__records=OuterRef("record_id")).annotate(priority=priority)
    tasks.update(priority=Coalesce(Subquery(score.values("priority")), 0))
