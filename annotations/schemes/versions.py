"""Look up a dataset's earlier schemes, for whatever was stored under one of them."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from annotations.models import SchemeVersion
from annotations.schemes.differences import reads_alike, renamed
from curation.models import Dataset
from modeling.schema.kinds.base import Attribute
from modeling.schema.scheme import Scheme
from pairveil.core.errors import Conflict

Carrier = Callable[[str, Any], tuple[str, Any]]


def stored(dataset: Dataset) -> QuerySet[SchemeVersion]:
    """The oldest first. There are none until the scheme has changed once."""
    return SchemeVersion.objects.filter(dataset=dataset).order_by("number")


def every_version(dataset: Dataset) -> list[SchemeVersion]:
    if dataset.scheme_version > 1:
        return list(stored(dataset).select_related("user"))
    first = {"number": 1, "scheme_json": dataset.scheme_json, "at": dataset.created_at}
    return [SchemeVersion(dataset=dataset, **first)]


def scheme_at(dataset: Dataset, number: int) -> Scheme:
    if number == dataset.scheme_version:
        return dataset.scheme
    return stored(dataset).get(number=number).scheme


def described(dataset: Dataset, number: int) -> dict[str, Any]:
    blank = {"version": number, "guidelines": "", "languages": []}
    return blank | scheme_at(dataset, number).as_dict()


def number_at(dataset: Dataset, moment: datetime) -> int:
    """The version that was in force then."""
    if dataset.scheme_version == 1:
        return 1
    return stored(dataset).filter(at__lte=moment).values_list("number", flat=True).last() or 1


def known_attributes(dataset: Dataset) -> dict[str, Attribute]:
    """Today's attributes, and then every other that the dataset has had, as last described."""
    earlier = {name: one for each in every_version(dataset) for name, one in each.scheme.items()}
    return {
        **dataset.scheme,
        **{name: earlier[name] for name in earlier if name not in dataset.scheme},
    }


def carrier(dataset: Dataset, number: int) -> Carrier:
    """Gives an attribute's name and a label of that version under today's names."""
    later = stored(dataset).filter(number__gt=number).values_list("renames", flat=True)
    steps = list(filter(None, later)) if number < dataset.scheme_version else []

    def carry(name: str, label: Any) -> tuple[str, Any]:
        for renames in steps:
            name, label = renamed(name, label, renames)
        return name, label

    return carry


def refresh(dataset: Dataset) -> None:
    dataset.refresh_from_db(fields=["scheme_json", "scheme_version", "income_scale"])


def require_current(dataset: Dataset) -> None:
    """For a long job that read labels earlier, and now holds the dataset's lock to write them."""
    now = Dataset.objects.get(pk=dataset.pk)
    old, new = dataset.scheme, now.scheme
    if set(old) != set(new) or not all(reads_alike(old[name], new[name]) for name in old):
        raise Conflict(
            "An admin changed the dataset's attributes while this was running. What was finished "
            "is kept. Run it again for the rest.",
            code="scheme_changed",
        )
    dataset.scheme_json, dataset.scheme_version = now.scheme_json, now.scheme_version
