from django.http import HttpResponse
from django.shortcuts import render

from curation.access import RESEARCHERS, PageRequest, dataset_page
from pairveil.site.overview import figures

TRAIN_SHARE = 0.8


@dataset_page(RESEARCHERS)
def statistics(request: PageRequest) -> HttpResponse:
    stats = figures.statistics(request.dataset)
    train = round(stats["eligible"] * TRAIN_SHARE)
    context = {"stats": stats, "train": train, "validation": stats["eligible"] - train}
    return render(request, "overview/statistics.html", context)
