"""The statistics page and the access log."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from curation.access import ADMINS, RESEARCHERS, PageRequest, dataset_page
from pairveil.site.overview import counts
from pairveil.site.overview.lookups import EventFilter, events_of

TRAIN_SHARE = 0.8


@dataset_page(RESEARCHERS)
def statistics(request: PageRequest) -> HttpResponse:
    stats = counts.statistics(request.dataset)
    train = round(stats["eligible"] * TRAIN_SHARE)
    context = {"stats": stats, "train": train, "validation": stats["eligible"] - train}
    context["attributes"] = list(request.dataset.scheme.values())
    return render(request, "overview/statistics.html", context)


@dataset_page(ADMINS)
def access_log(request: PageRequest) -> HttpResponse:
    found = EventFilter(request.GET, events_of(request.dataset))
    events = Paginator(found.qs, 50).get_page(request.GET.get("page"))
    return render(request, "overview/access_log.html", {"events": events, "form": found.form})
