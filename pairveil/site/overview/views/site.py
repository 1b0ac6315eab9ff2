"""The few pages that belong to no dataset."""

from typing import cast

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from annotations.schemes import changing, sources
from curation.datasets import may_create_datasets
from modeling.schema.scheme import PRESETS
from modeling.text import decode
from pairveil.core.accounts.models import User
from pairveil.core.database import needs_migration
from pairveil.core.forms import SmallFileField, errors_into


class DatasetForm(forms.Form):
    name = forms.CharField(max_length=60, help_text="Letters, digits, dots and hyphens.")
    description = forms.CharField(required=False, max_length=2000)
    preset = forms.ChoiceField(
        label="What it labels",
        required=False,
        choices=[(name, preset.title) for name, preset in PRESETS.items()],
        help_text="You can change this at any time, under Manage, Scheme.",
    )
    file = SmallFileField(label="Or a scheme file (TOML)")

    def chosen(self) -> sources.Chosen | None:
        preset, content = self.cleaned_data["preset"], self.cleaned_data["file"]
        if content:
            return sources.from_toml(decode(content), "file")
        return sources.from_preset(preset) if preset else None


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
    form = (
        DatasetForm(request.POST or None, request.FILES or None)
        if may_create_datasets(user)
        else None
    )
    if form and form.is_valid():
        with errors_into(form):
            name, description = form.cleaned_data["name"], form.cleaned_data["description"]
            dataset = changing.start_dataset(name, description, user, form.chosen())
            return redirect("home", dataset.name)
    memberships = (
        user.memberships.select_related("dataset")
        .annotate(records=Count("dataset__records"))
        .order_by("dataset__name")
    )
    return render(request, "overview/datasets.html", {"form": form, "memberships": memberships})
