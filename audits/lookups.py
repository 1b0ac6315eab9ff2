"""How pages and API calls find an audit's rows, always within their dataset."""

from typing import Any

import django_filters
from django.db.models import Count, Q, QuerySet
from django.shortcuts import get_object_or_404

from audits.models import ERRORS, Audit, Basis, Item, Seat, Verdict
from curation.models import Dataset
from modeling.schema.labels import heading


class ItemFilter(django_filters.FilterSet):
    attribute = django_filters.ChoiceFilter(choices=[], empty_label="Any attribute")
    sample = django_filters.ChoiceFilter(
        choices=[("labels", "Labels"), ("empty", "Empty labels")],
        empty_label="Any sample",
        method="by_sample",
    )
    state = django_filters.ChoiceFilter(choices=Item.State.choices, empty_label="Any state")
    verdict = django_filters.ChoiceFilter(
        choices=[("error", "Either error"), *Verdict.choices],
        empty_label="Any final verdict",
        method="by_verdict",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        dataset = Dataset.objects.filter(audits__items__in=self.queryset.values("pk")[:1]).first()
        # An audit keeps the names that the scheme had when it was sampled.
        items = Item.objects.filter(audit__in=self.queryset.values("audit")[:1])
        sampled = items.order_by("attribute").values_list("attribute", flat=True).distinct()
        names = dict.fromkeys([*(dataset.scheme if dataset else ()), *sampled])
        self.filters["attribute"].extra["choices"] = [(name, heading(name)) for name in names]

    def by_sample(self, items: QuerySet[Item], name: str, sample: str) -> QuerySet[Item]:
        is_empty = Q(basis=Basis.EMPTY)
        return items.filter(is_empty if sample == "empty" else ~is_empty)

    def by_verdict(self, items: QuerySet[Item], name: str, verdict: str) -> QuerySet[Item]:
        return items.filter(verdict__in=ERRORS if verdict == "error" else [verdict])


def audit_or_404(dataset: Dataset, name: str) -> Audit:
    return get_object_or_404(dataset.audits, name=name)


def seat_or_404(audit: Audit, seat_id: int) -> Seat:
    return get_object_or_404(audit.seats.select_related("item"), pk=seat_id)


def items_of(audit: Audit) -> QuerySet[Item]:
    return (
        audit.items.select_related("record__image", "record__source", "decided_by")
        .annotate(seats_filled=Count("seats", filter=Q(seats__judged_at__isnull=False)))
        .order_by("pk")
    )


def item_or_404(audit: Audit, item_id: int) -> Item:
    return get_object_or_404(items_of(audit), pk=item_id)


def revealed_seats(item: Item) -> QuerySet[Seat]:
    """None of them, while one is unfilled."""
    return Seat.objects.revealed().filter(item=item).select_related("user").order_by("number")
