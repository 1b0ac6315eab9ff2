"""Narrow a dataset's records. There is no filter by author, and there must never be one."""

from collections.abc import Callable, Mapping
from typing import Any, Self

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from rest_framework import serializers

from annotations.browse import search
from annotations.models import Label, Review, Task
from annotations.scoring.queries import with_concept
from annotations.votes import majorities
from curation.models import Dataset, Record
from modeling.schema.attributes import ATTRIBUTES
from modeling.schema.labels import EMPTY, STATES, UNCERTAIN
from pairveil.core.api import Pages

STATUSES = {
    "unreviewed": "Unreviewed",
    "flagged": "Flagged",
    "reviewed": "Reviewed",
    "sent_back": "Sent back",
    "excluded": "Excluded",
}
PRIVACY = {"private": "Private", "public": "Public", "none": "Not labelled"}


def _choice(choices: Any, help_text: str = "") -> serializers.ChoiceField:
    return serializers.ChoiceField(list(choices), required=False, help_text=help_text)


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(required=False, max_length=255, help_text=help_text)


def _switch(help_text: str) -> serializers.BooleanField:
    return serializers.BooleanField(required=False, help_text=help_text)


class RecordFilters(serializers.Serializer[Any]):
    q = _text('Words, or "a phrase", in the id, text, question or label values. All must be there.')
    source = _text("A source's name.")  # type: ignore[assignment]
    source_id = _text("An exact source id.")
    status = _choice(STATUSES)
    attribute = _choice([*ATTRIBUTES], "With `state`, `inherited` and `breaks`: one label.")
    state = _choice(STATES)
    inherited = _switch("The label was imported as already reviewed.")
    breaks = _switch("The label is inherited, and visibly breaks a rule.")
    privacy = _choice(PRIVACY, "The private/public label.")
    duplicates = _switch("The image has a near-duplicate, or another record has it too.")
    concept = _text("A concept that PrivLEX detected in the image.")

    @classmethod
    def of(cls, query: Mapping[str, Any]) -> Self:
        """A form sends the fields that were left alone as blanks."""
        return cls(data={name: query[name] for name in query if query[name].strip()})


class PagedRecordFilters(RecordFilters):
    page = serializers.IntegerField(min_value=1, max_value=10**9, default=1)
    page_size = serializers.IntegerField(
        min_value=1, max_value=Pages.max_page_size, default=Pages.page_size
    )


def matching(dataset: Dataset, chosen: Mapping[str, Any]) -> QuerySet[Record]:
    records = Record.objects.filter(dataset=dataset).filter(_by_label(chosen))
    for name, condition in _CONDITIONS.items():
        if name in chosen:
            records = records.filter(condition(dataset, chosen[name]))
    if "concept" in chosen:
        records = with_concept(records, chosen["concept"])
    return records.order_by("pk")


def _having(rows: QuerySet[Any]) -> Q:
    """A subquery that runs once. The faster form when few records match."""
    return Q(pk__in=rows.values("record_id"))


def _each_having(rows: QuerySet[Any]) -> Q:
    """A subquery for each record, until the page is full. The faster form when many match."""
    return Q(Exists(rows.filter(record=OuterRef("pk"))))


def _by_label(chosen: Mapping[str, Any]) -> Q:
    wanted = {name: chosen[name] for name in ("attribute", "state", "inherited") if name in chosen}
    if not wanted and "breaks" not in chosen:
        return Q()
    is_empty = wanted.get("state") == EMPTY
    if is_empty:
        del wanted["state"]
    labels = Label.objects.filter(**wanted)
    if "breaks" in chosen:
        labels = labels.exclude(breaks=[]) if chosen["breaks"] else labels.filter(breaks=[])
    if is_empty:
        return Q(review__excluded_for="") & ~_each_having(labels)
    is_rare = chosen.get("breaks") or wanted.get("state") == UNCERTAIN
    return _having(labels) if is_rare else _each_having(labels)


def _by_status(dataset: Dataset, status: str) -> Q:
    waiting = Task.objects.filter(dataset=dataset)
    return {
        "unreviewed": Q(review=None),
        "flagged": _having(waiting.filter(state=Task.State.FLAGGED)),
        "reviewed": Q(review__excluded_for=""),
        "sent_back": _having(Label.objects.filter(awaits_correction=True)),
        "excluded": _having(Review.objects.exclude(excluded_for="")),
    }[status]


def _by_privacy(dataset: Dataset, privacy: str) -> Q:
    private, public = (_having(majorities().filter(is_private=each)) for each in (True, False))
    return {
        "private": private | Q(private=True) & ~public,
        "public": public | Q(private=False) & ~private,
        "none": Q(private=None) & ~private & ~public,
    }[privacy]


def _by_duplicates(dataset: Dataset, wanted: bool) -> Q:
    uses = Record.objects.values("image_id").annotate(records=Count("pk"))
    shared = Q(image_id__in=uses.filter(records__gt=1).values("image_id"))
    alike = Q(image_id__in=dataset.images.filter(duplicate_group__gt=""))
    return shared | alike if wanted else ~(shared | alike)


_CONDITIONS: dict[str, Callable[[Dataset, Any], Q]] = {
    "source": lambda dataset, name: Q(source__in=dataset.sources.filter(name__iexact=name)),
    "source_id": lambda dataset, value: Q(source__in=dataset.sources.all(), external_id=value),
    "status": _by_status,
    "privacy": _by_privacy,
    "duplicates": _by_duplicates,
    "q": lambda dataset, query: search.holding(query),
}
