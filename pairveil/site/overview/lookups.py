"""How pages and API calls find a dataset's jobs and its access log."""

import django_filters
from django.db.models import Q, QuerySet

from curation.models import Dataset, Role
from pairveil.core.accounts.models import AccessEvent, User
from pairveil.core.jobs.models import Job


class EventFilter(django_filters.FilterSet):
    user = django_filters.CharFilter("user__username", "iexact", label="Person")
    action = django_filters.CharFilter("action", "icontains", label="Action")


def events_of(dataset: Dataset) -> QuerySet[AccessEvent]:
    """The dataset's own events, its people's sign-ins and account changes, and backups."""
    by_its_people = Q(user__in=dataset.memberships.values("user")) | Q(user=None)
    events = AccessEvent.objects.filter(
        Q(dataset_id=dataset.pk) | Q(by_its_people, dataset_id=None)
    )
    return events.select_related("user").order_by("-pk")


def jobs_of(dataset: Dataset) -> QuerySet[Job]:
    return Job.objects.filter(dataset_id=dataset.pk).select_related("created_by").order_by("-pk")


def jobs_controlled_by(user: User, role: str, dataset: Dataset) -> QuerySet[Job]:
    return jobs_of(dataset).filter(Q() if role == Role.ADMIN else Q(created_by=user))
