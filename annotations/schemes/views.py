"""The guidelines and the scheme's versions, which every member may read."""

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from annotations.models import Review, SchemeVersion
from annotations.schemes import guidelines, versions
from curation.access import MEMBERS, PageRequest, dataset_page
from curation.models import Dataset


@dataset_page(MEMBERS)
def guidelines_page(request: PageRequest) -> HttpResponse:
    dataset = request.dataset
    context = {
        "attributes": list(dataset.scheme.values()),
        "items": Paginator(versions.every_version(dataset)[::-1], 10).get_page(
            request.GET.get("page")
        ),
    }
    page = render(request, "schemes/guidelines_page.html", context)
    if dataset.scheme_version > 1:
        guidelines.mark_read(dataset, request.user)
    return page


@dataset_page(MEMBERS)
def version_page(request: PageRequest, number: int) -> HttpResponse:
    dataset = request.dataset
    version = _version(dataset, number)
    text, before = version.scheme.guidelines, versions.scheme_at(dataset, max(1, number - 1))
    context = {
        "version": version,
        "attributes": list(version.scheme.values()),
        "guidelines": text,
        "diff": guidelines.diff(before.guidelines, text),
        "reviews": Review.objects.filter(record__dataset=dataset, scheme_version=number).count(),
    }
    return render(request, "schemes/version.html", context)


@dataset_page(MEMBERS)
def download(request: PageRequest, number: int) -> HttpResponse:
    name = f"{request.dataset.name}-scheme-{number}.toml"
    return HttpResponse(
        _version(request.dataset, number).scheme.to_toml(),
        content_type="application/toml; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def _version(dataset: Dataset, number: int) -> SchemeVersion:
    if not 1 <= number <= dataset.scheme_version:
        raise Http404("The scheme has no such version.")
    return versions.every_version(dataset)[number - 1]
