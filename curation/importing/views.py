from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from curation.access import ADMINS, PageRequest, dataset_page
from curation.images import groups
from curation.importing.forms import SourceForm, UploadForm
from curation.importing.services import Options
from curation.importing.source_terms import change_terms, sources_of
from curation.importing.uploads import start_upload
from curation.models import Dataset, Upload
from pairveil.core.forms import errors_into


def uploads_of(dataset: Dataset) -> QuerySet[Upload]:
    uploads = dataset.uploads.select_related("job", "created_by").order_by("-pk")
    return uploads.exclude(job=None, counts=None).defer("refused", "unused", "breaks")


@dataset_page(ADMINS)
def index(request: PageRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        with errors_into(form):
            files = form.cleaned_data.pop("files")
            started = start_upload(
                request.dataset, files, Options(**form.cleaned_data), request.user
            )
            return redirect("imports:upload", request.dataset.name, started.pk)
    uploads = Paginator(uploads_of(request.dataset), 10).get_page(request.GET.get("page"))
    return render(request, "imports/index.html", {"form": form, "uploads": uploads})


@dataset_page(ADMINS)
def upload(request: PageRequest, upload_id: int) -> HttpResponse:
    found = get_object_or_404(uploads_of(request.dataset), pk=upload_id)
    refused = Paginator(found.refused, 50).get_page(request.GET.get("page"))
    return render(request, "imports/upload.html", {"upload": found, "refused": refused})


@dataset_page(ADMINS)
def sources(request: PageRequest) -> HttpResponse:
    return render(request, "imports/sources.html", {"sources": sources_of(request.dataset)})


@dataset_page(ADMINS)
def source(request: PageRequest, source_id: int) -> HttpResponse:
    found = get_object_or_404(sources_of(request.dataset), pk=source_id)
    form = SourceForm(request.POST if request.method == "POST" else None, initial=vars(found))
    if form.is_valid():
        with errors_into(form):
            change_terms(found, form.cleaned_data, request.user)
            messages.success(request, f"Saved the terms of {found.name}.")
            return redirect("imports:sources", request.dataset.name)
    return render(request, "imports/source.html", {"source": found, "form": form})


@dataset_page(ADMINS)
def duplicates(request: PageRequest) -> HttpResponse:
    kind = groups.EXACT if request.GET.get("kind") == groups.EXACT else groups.NEAR
    page = Paginator(groups.groups(request.dataset, kind), 12).get_page(request.GET.get("page"))
    shown = groups.with_records(request.dataset, kind, page)
    return render(
        request, "imports/duplicates.html", {"kind": kind, "items": page, "groups": shown}
    )
