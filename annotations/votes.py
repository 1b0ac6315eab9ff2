"""What most votes say of a record: private or public."""

from typing import Any

from django.db.models import Case, Q, QuerySet, Sum, When

from annotations.models import Vote


def majorities() -> QuerySet[Any]:
    """Rows of (record id, `is_private`). A record whose votes are tied has none."""
    lead = Sum(Case(When(private=True, then=1), default=-1))
    decided = Vote.objects.values_list("record_id").alias(lead=lead).exclude(lead=0)
    return decided.annotate(is_private=Q(lead__gt=0))
