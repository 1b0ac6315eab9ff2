from dataclasses import replace

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.forms import Form
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from curation.access import ADMINS, PageRequest, dataset_page
from curation.images import groups
from curation.importing.forms import OptionsForm, SourceForm, UploadForm, role_form
from curation.importing.options import Options
from curation.importing.preview import preview, tables_in
from curation.importing.source_terms import change_terms, sources_of
from curation.importing.uploads import confirm_upload, discard_upload, start_upload, waiting_files
from curation.models import Dataset, Upload
from curation.sources.roles import role_names
from pairveil.core.accounts.receipts import repeatable
from pairveil.core.forms import errors_into


def uploads_of(dataset: Dataset) -> QuerySet[Upload]:
    uploads = dataset.uploads.select_related("job", "created_by").order_by("-pk")
    return uploads.exclude(job=None, counts=None, waits=False).defer(
        "refused", "unused", "notes", "breaks"
    )


@dataset_page(ADMINS)
def index(request: PageRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        with errors_into(form):
            files = form.cleaned_data.pop("files")
            started = start_upload(
                request.dataset, files, Options(**form.cleaned_data), request.user, wait=True
            )
            return redirect("imports:upload", request.dataset.name, started.pk)
    uploads = Paginator(uploads_of(request.dataset), 10).get_page(request.GET.get("page"))
    return render(request, "imports/index.html", {"form": form, "uploads": uploads})


@dataset_page(ADMINS)
def upload(request: PageRequest, upload_id: int) -> HttpResponse:
    found = get_object_or_404(uploads_of(request.dataset), pk=upload_id)
    if found.state == Upload.WAITING:
        return _confirmation(request, found)
    if "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Refresh": "true"})
    refused = Paginator(found.refused, 50).get_page(request.GET.get("page"))
    return render(request, "imports/upload.html", {"upload": found, "refused": refused})


def _confirmation(request: PageRequest, found: Upload) -> HttpResponse:
    """A GET previews the form as it stands, and a POST imports with it."""
    dataset, sent = request.dataset, request.POST or request.GET or None
    if "discard" in request.POST:
        discard_upload(found)
        messages.success(request, "The files were deleted, and nothing was imported.")
        return redirect("imports:index", dataset.name)
    form, shown = OptionsForm(sent or found.options), None
    roles, tables = role_names(dataset.scheme), []
    if form.is_valid():
        with errors_into(form):
            options = Options(**form.cleaned_data, columns=found.options.get("columns", {}))
            with waiting_files(found) as paths:
                tables = tables_in(dataset, paths, options)
                chosen = role_form(tables, roles, data=sent)
                options = replace(options, columns={**options.columns, **_changed(chosen)})
                seen = preview(dataset, paths, options)
            if request.method == "POST":
                confirm_upload(found, options)
                return redirect("imports:upload", dataset.name, found.pk)
            shown, tables = seen, seen.tables
    # After a refusal, the roles stay as they were chosen, so that they can be put right.
    columns = role_form(tables, roles, data=None if shown else sent)
    if found.state != Upload.WAITING:
        return redirect("imports:upload", dataset.name, found.pk)
    context = {"upload": found, "form": form, "columns": list(columns), "preview": shown}
    return repeatable(render(request, "imports/preview.html", context))


def _changed(roles: Form) -> dict[str, str]:
    """The other columns are left to detection, so that one gives way to a chosen one."""
    return {str(x.label): x.data for x in roles if x.data not in (None, "", x.initial)}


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
