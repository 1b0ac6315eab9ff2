"""Labels that reviewers left empty. They have no rows, so they are read from the reviews."""

from typing import NamedTuple

from annotations.models import Label, Review
from audits.sampling import Unit
from curation.models import Dataset


class Empty(NamedTuple):
    record_id: int
    # None where the record was imported as already reviewed.
    reviewer: int | None


def find(dataset: Dataset, attribute: str) -> dict[Unit, Empty]:
    """An attribute that nobody has assessed yet is not empty, nor is a miss that waits."""
    labelled = Label.objects.filter(record__dataset=dataset, attribute=attribute)
    reviews = Review.objects.filter(record__dataset=dataset, excluded_for="")
    rows = reviews.exclude(record__in=labelled.values("record")).values_list(
        "record__source__name", "record__external_id", "record", "reviewer", "unassessed"
    )
    return {
        Unit(attribute, source, source_id): Empty(record, reviewer)
        for source, source_id, record, reviewer, unassessed in rows.iterator()
        if attribute not in unassessed
    }


def is_still_empty(record_id: int | None, attribute: str) -> bool:
    """False once it has a label, or its record has been recalled or erased."""
    reviews = Review.objects.filter(record=record_id)
    return reviews.exclude(record__labels__attribute=attribute).exists()
