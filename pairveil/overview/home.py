from django.http import HttpResponse
from django.shortcuts import render

from curation.access import MEMBERS, PageRequest, dataset_page


@dataset_page(MEMBERS)
def home(request: PageRequest) -> HttpResponse:
    return render(request, "overview/home.html")
