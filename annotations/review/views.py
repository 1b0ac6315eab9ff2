"""The review screen's shell, which its script fills, and the admins' list of flags."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotations.assignments.limits import assignment_of
from annotations.models import Review
from annotations.review import flags, form
from annotations.review.serializers import MAX_NOTE
from curation.access import ADMINS, LABELLERS, RESEARCHERS, PageRequest, dataset_page


@dataset_page(LABELLERS)
def screen(request: PageRequest) -> HttpResponse:
    return _screen(request, {})


@dataset_page(LABELLERS)
def amend(request: PageRequest, record_id: int) -> HttpResponse:
    record = get_object_or_404(request.dataset.records, pk=record_id)
    name = request.dataset.name
    if request.GET.get("then") == "flags":
        leave_to = reverse("review:flags", args=[name])
    elif request.GET.get("then") == "disagreements":
        leave_to = reverse("independent:disagreements", args=[name])
    elif request.role in RESEARCHERS:
        leave_to = reverse("browse:record", args=[name, record.pk])
    else:
        leave_to = reverse("review:screen", args=[name])
    return _screen(request, {"record_id": record.pk, "leave_to": leave_to})


def _screen(request: PageRequest, context: dict[str, Any]) -> HttpResponse:
    dataset, mine = request.dataset, assignment_of(request.dataset, request.user)
    sources = dataset.sources.none() if mine and mine.source else dataset.sources.order_by("name")
    context |= {
        "api": reverse("review-api:next", args=[dataset.name]).removesuffix("next"),
        **form.layout(dataset.scheme, dataset.usd_per_unit),
        "exclusions": Review.Exclusion.choices,
        "sources": list(sources.values_list("name", flat=True)),
        "max_note": MAX_NOTE,
    }
    return render(request, "review/screen.html", context)


@dataset_page(ADMINS)
def flag_list(request: PageRequest) -> HttpResponse:
    context = {
        "flags": Paginator(flags.flagged(request.dataset), 20).get_page(request.GET.get("page")),
        "exclusions": Review.Exclusion.choices,
        "max_note": MAX_NOTE,
    }
    return render(request, "review/flags.html", context)


@dataset_page(ADMINS)
@require_POST
def resolve(request: PageRequest, flag: int) -> HttpResponse:
    note = request.POST.get("note", "").replace("\0", "").strip()[:MAX_NOTE]
    exclude_for = request.POST.get("exclude_for", "")
    flags.resolve(request.dataset, request.user, flag, note, exclude_for)
    answered = "The record returns to review with your answer" if note else "The flag is dismissed"
    messages.success(request, "The record is excluded." if exclude_for else f"{answered}.")
    return redirect("review:flags", request.dataset.name)
