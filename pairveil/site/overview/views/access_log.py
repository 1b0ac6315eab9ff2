"""Who did what, for admins."""

import django_filters
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from curation.access import ADMINS, PageRequest, dataset_page
from curation.models import Dataset
from pairveil.core.accounts.models import AccessEvent


class EventFilter(django_filters.FilterSet):
    user = django_filters.CharFilter("user__username", "iexact", label="Person")
    action = django_filters.CharFilter("action", "icontains", label="Action")


def events_of(dataset: Dataset) -> QuerySet[AccessEvent]:
    """The dataset's own events, its people's sign-ins and account changes, and backups."""
    concerns_it = Q(user__in=dataset.memberships.values("user")) | Q(user=None)
    events = AccessEvent.objects.filter(Q(dataset_id=dataset.pk) | Q(concerns_it, dataset_id=None))
    return events.select_related("user").order_by("-pk")


@dataset_page(ADMINS)
def index(request: PageRequest) -> HttpResponse:
    found = EventFilter(request.GET, events_of(request.dataset))
    events = Paginator(found.qs, 50).get_page(request.GET.get("page"))
    return render(request, "overview/access_log.html", {"events": events, "form": found.form})
