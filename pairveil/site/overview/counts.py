"""A dataset in numbers: what `pairveil stats` prints and the statistics page shows."""

from collections import Counter
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q

from annotations.models import Label, Proposal, Review
from curation.models import Dataset
from modeling.schema.labels import CONCRETE, UNCERTAIN

# 0 stands for a label with no rating.
CERTAINTIES = range(6)


def progress(dataset: Dataset) -> dict[str, int]:
    """How far the records have come."""
    reviews = Review.objects.filter(record__dataset=dataset).aggregate(
        reviewed=Count("pk"), excluded=Count("pk", filter=~Q(excluded_for=""))
    )
    proposals = Proposal.objects.filter(
        record=OuterRef("pk"), agent=Proposal.Agent.PRIVACY, content__isnull=False
    )
    return {
        "records": dataset.records.count(),
        "images": dataset.images.count(),
        "proposed": dataset.records.filter(Exists(proposals)).count(),
        **reviews,
    }


def statistics(dataset: Dataset) -> dict[str, Any]:
    """The paper's Tables 2, 6 and 9. Excluded records' labels count nowhere."""
    cells = (
        Label.objects.annotations(dataset.pk)
        .values("record__source", "attribute", "certainty", "state", "inherited")
        .annotate(count=Count("pk"), waiting=Count("pk", filter=Q(awaits_correction=True)))
    )
    totals: Counter[Any] = Counter()
    for cell in cells:
        attribute, count = cell["attribute"], cell["count"]
        totals["attribute", attribute] += count
        totals[cell["state"]] += count
        totals["certainty", cell["certainty"], attribute] += count
        totals["source", cell["record__source"], attribute] += count
        totals["inherited"] += count if cell["inherited"] else 0
        totals["awaiting"] += cell["waiting"]
        totals["targets"] += count - cell["waiting"] if cell["state"] == CONCRETE else 0

    def row(*key: Any) -> dict[str, Any]:
        counts = {attribute: totals[(*key, attribute)] for attribute in dataset.scheme}
        return {"annotations": sum(counts.values()), "by_attribute": counts}

    sources = _sources(dataset)
    return progress(dataset) | {
        "utility_tasks": sum(source["utility_tasks"] for source in sources.values()),
        "annotations": totals[CONCRETE] + totals[UNCERTAIN],
        "uncertain": totals[UNCERTAIN],
        "targets": totals["targets"],
        "inherited": totals["inherited"],
        "breaking_a_rule": Label.objects.annotations(dataset.pk).exclude(breaks=[]).count(),
        "awaiting_correction": totals["awaiting"],
        "eligible": _eligible(dataset),
        "by_attribute": row("attribute")["by_attribute"],
        **({"unassessed": unassessed} if (unassessed := _unassessed(dataset)) else {}),
        "by_certainty": [{"certainty": step} | row("certainty", step) for step in CERTAINTIES],
        "by_source": [source | row("source", pk) for pk, source in sources.items()],
    }


def _sources(dataset: Dataset) -> dict[int, dict[str, Any]]:
    has_task = Q(review__excluded_for="", review__question__gt="")
    rows = (
        dataset.records.values_list("source", "source__name")
        .annotate(records=Count("pk"), with_task=Count("pk", filter=has_task))
        .order_by("-records", "source__name")
    )
    return {
        pk: {"source": name, "records": records, "utility_tasks": tasks}
        for pk, name, records, tasks in rows
    }


def _unassessed(dataset: Dataset) -> dict[str, int]:
    """For each attribute, the reviewed records in which it is not known to be empty."""
    reviews = Review.objects.filter(record__dataset=dataset, excluded_for="").exclude(unassessed=[])
    found = Counter(
        name for names in reviews.values_list("unassessed", flat=True) for name in names
    )
    return {name: found[name] for name in dataset.scheme if found[name]}


def _eligible(dataset: Dataset) -> int:
    targets = Label.objects.targets(dataset.pk).filter(record__review__question__gt="")
    targets = targets.exclude(record__review__answers=[])
    return targets.values("record").distinct().count()
