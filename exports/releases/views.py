from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from curation.access import RESEARCHERS, PageRequest, dataset_page
from exports.models import Release
from exports.releases import comparison, downloads, services
from exports.releases.forms import ReleaseForm
from exports.releases.writing import tables
from exports.releases.writing.croissant import citation
from exports.releases.writing.datasheet import filters
from exports.releases.writing.public import exact_sources
from exports.releases.writing.records import scheme_of
from pairveil.core.forms import errors_into


@dataset_page(RESEARCHERS)
def index(request: PageRequest) -> HttpResponse:
    dataset = request.dataset
    form = ReleaseForm(dataset, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_into(form):
            name = form.cleaned_data["name"]
            return redirect(services.start_export(dataset, name, form.options(), request.user))
    context = {
        "form": form,
        "show_choices": bool(form.errors.keys() - {"name", "__all__"}),
        "releases": Paginator(services.releases_of(dataset), 20).get_page(request.GET.get("page")),
        "can_release": services.has_something_to_release(dataset),
    }
    return render(request, "releases/index.html", context)


@dataset_page(RESEARCHERS)
def detail(request: PageRequest, name: str) -> HttpResponse:
    release = _release(request, name)
    context = {
        "release": release,
        "may_delete": services.may_delete(release, request.user, request.role),
    }
    if not release.is_ready:
        return render(request, "releases/unfinished.html", context)
    summary = release.summary
    shown = (tables.seed_splits, tables.privlex_split, tables.labels, tables.composition)
    context |= {
        "tables": [table for table in (make(summary) for make in shown) if table.rows],
        "has_scale": any(
            each.classes("three") != each.classes("five") for each in scheme_of(summary).values()
        ),
        "filters": filters(summary),
        "exact_sources": exact_sources(summary),
        "exposed_sources": services.exposed_sources(release),
        "citation": citation(summary),
        "can_compare": request.dataset.releases.ready().exclude(pk=release.pk).exists(),
    }
    return render(request, "releases/detail.html", context)


@dataset_page(RESEARCHERS)
@require_GET
def download(request: PageRequest, name: str, splits_only: bool = False) -> HttpResponseBase:
    return downloads.download(_release(request, name), request.user, splits_only)


@dataset_page(RESEARCHERS)
def compare(request: PageRequest, name: str) -> HttpResponse:
    release = _release(request, name)
    others = request.dataset.releases.ready().exclude(pk=release.pk).order_by("-pk")
    if chosen := request.GET.get("with"):
        other: Release | None = _release(request, chosen)
    else:
        other = others.filter(pk__lt=release.pk).first() or others.last()
    if other is None:
        messages.info(request, "There is no other release to compare this one with.")
        return redirect(release)
    earlier, later = sorted((release, other), key=lambda each: each.pk)
    differences = comparison.compare(earlier, later)
    counts = comparison.count(differences)
    kind = request.GET.get("kind", "")
    if kind not in counts:
        kind = next(filter(counts.__getitem__, counts), "")
    rows = [each for each in differences if each.kind == kind]
    context = {
        "release": release,
        "other": other,
        "others": others,
        "earlier": earlier,
        "later": later,
        "kinds": [(key, title, counts[key]) for key, title in comparison.KINDS.items()],
        "kind": kind,
        "heading": comparison.KINDS.get(kind),
        "rows": Paginator(rows, 50).get_page(request.GET.get("page")),
    }
    return render(request, "releases/compare.html", context)


@dataset_page(RESEARCHERS)
@require_POST
def delete(request: PageRequest, name: str) -> HttpResponse:
    release = _release(request, name)
    services.require_may_delete(release, request.user, request.role)
    services.delete_release(release, request.user)
    messages.success(request, f"The release {name} is deleted.")
    return redirect("releases:index", request.dataset.name)


@dataset_page(RESEARCHERS)
@require_POST
def publish(request: PageRequest, name: str) -> HttpResponse:
    return redirect(services.publish(_release(request, name), request.user))


def _release(request: PageRequest, name: str) -> Release:
    return get_object_or_404(request.dataset.releases, name=name)
