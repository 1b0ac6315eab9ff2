"""A page of records as plain data, in the same few queries however large the dataset is."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.urls import reverse

from annotations.models import Label, Task
from annotations.votes import majorities
from curation.models import Dataset, Record

_PLACEHOLDER = "0" * 64
_COLUMNS = (
    *("pk", "external_id", "source__name", "caption", "question", "private"),
    *("image__sha256", "image__high_risk", "review__question", "review__excluded_for"),
)


def summaries(dataset: Dataset, record_ids: Sequence[int]) -> list[dict[str, Any]]:
    labels = _labels(record_ids, list(dataset.scheme))
    flags = Task.objects.filter(record__in=record_ids, state=Task.State.FLAGGED)
    flagged = set(flags.values_list("record_id", flat=True))
    votes = dict(majorities().filter(record__in=record_ids))
    image_url = reverse("imports-api:image", args=[dataset.name, _PLACEHOLDER])
    return [
        {
            "id": row["pk"],
            "source": row["source__name"],
            "source_id": row["external_id"],
            "caption": row["caption"],
            "question": row["review__question"] or row["question"],
            "image": image_url.replace(_PLACEHOLDER, row["image__sha256"]),
            "high_risk": row["image__high_risk"],
            "status": _status(row["review__excluded_for"], row["pk"] in flagged, labels[row["pk"]]),
            "private": votes.get(row["pk"], row["private"]),
            "labels": labels[row["pk"]],
        }
        for row in Record.objects.filter(pk__in=record_ids).order_by("pk").values(*_COLUMNS)
    ]


def _labels(record_ids: Sequence[int], names: list[str]) -> dict[int, list[dict[str, Any]]]:
    rows = Label.objects.filter(record__in=record_ids, attribute__in=names, retired=False).values(
        "record_id", "attribute", "state", "value", "inherited", "breaks", "awaits_correction"
    )
    labels = defaultdict(list)
    for row in sorted(rows, key=lambda row: names.index(row["attribute"])):
        label: dict[str, Any] = dict(row)
        labels[label.pop("record_id")].append(label)
    return labels


def _status(excluded_for: str | None, flagged: bool, labels: list[dict[str, Any]]) -> str:
    if flagged:
        return "flagged"
    if excluded_for is None:
        return "unreviewed"
    if excluded_for:
        return "excluded"
    return "sent_back" if any(label["awaits_correction"] for label in labels) else "reviewed"
