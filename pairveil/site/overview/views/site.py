"""The few pages that belong to no dataset."""

from typing import cast

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from curation.datasets import create_dataset, may_create_datasets
from pairveil.core.accounts.models import User
from pairveil.core.database import needs_migration
from pairveil.core.forms import errors_into


class DatasetForm(forms.Form):
    name = forms.CharField(max_length=60, help_text="Letters, digits, dots and hyphens.")
    description = forms.CharField(required=False, max_length=2000)


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


@login_not_required
def readiness(request: HttpRequest) -> HttpResponse:
    """Redis is left out: people can review without it, and jobs wait."""
    try:
        status = "database needs migration" if needs_migration() else "ok"
    except DatabaseError:
        status = "database unreachable"
    return JsonResponse({"status": status}, status=200 if status == "ok" else 503)


def start(request: HttpRequest) -> HttpResponse:
    names = cast(User, request.user).memberships.values_list("dataset__name", flat=True)
    return redirect("home", names[0]) if len(names) == 1 else redirect("datasets")


def datasets(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = DatasetForm(request.POST or None) if may_create_datasets(user) else None
    if form and form.is_valid():
        with errors_into(form):
            dataset = create_dataset(**form.cleaned_data, admin=user)
            return redirect("home", dataset.name)
    memberships = (
        user.memberships.select_related("dataset")
        .annotate(records=Count("dataset__records"))
        .order_by("dataset__name")
    )
    return render(request, "overview/datasets.html", {"form": form, "memberships": memberships})
