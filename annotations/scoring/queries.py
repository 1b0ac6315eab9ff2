"""What browse and review may show of a score."""

from typing import Any

from django.db.models import Count, QuerySet

from annotations.models import Score, ScoredConcept, Vote
from curation.access import LABELLERS
from curation.models import Dataset, Record
from pairveil.core.accounts.models import User


def concept_counts(dataset: Dataset) -> list[tuple[str, int]]:
    """Each concept that was detected, by name, with in how many images. Empty if unscored."""
    found = ScoredConcept.objects.filter(score__scoring__dataset=dataset, detected=True)
    counted = found.values_list("name").annotate(images=Count("score", distinct=True))
    return list(counted.order_by("name"))


def with_concept(records: QuerySet[Record], name: str) -> QuerySet[Record]:
    found = ScoredConcept.objects.filter(name=name, detected=True)
    return records.filter(image_id__in=found.values("score_id"))


def explanation(record: Record, user: User, role: str) -> dict[str, Any] | None:
    """The image's concepts. Someone who can vote gets probability and signs only after voting."""
    score = Score.objects.filter(image_id=record.image_id, unreadable=False).first()
    if score is None:
        return None
    withheld = (
        score.probability is not None
        and role in LABELLERS
        and not Vote.objects.filter(record=record, user=user).exists()
    )
    return {
        "probability": None if withheld else score.probability,
        "withheld": withheld,
        "risks": score.risks,
        "concepts": [
            {"name": each.name, "detected": each.detected, "sign": None if withheld else each.sign}
            for each in score.concepts.order_by("pk")
        ],
    }
