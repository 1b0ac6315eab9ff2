from datetime import date
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotations.assignments import assigning, workload
from annotations.assignments.forecast import forecast
from curation.access import ADMINS, PageRequest, dataset_page
from pairveil.core.days import DayField
from pairveil.core.forms import errors_into


def _reviews(help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        required=False, min_value=0, max_value=assigning.MAX_REVIEWS, help_text=help_text
    )


class AssignmentForm(forms.Form):
    quota = _reviews("They get no record after this many reviews, those so far included.")
    target = _reviews("The reviews to be made by the deadline, those so far included.")
    source = forms.ChoiceField(required=False)
    filter = forms.CharField(
        required=False,
        max_length=assigning.MAX_FILTER,
        help_text="Filter the Records page and paste its address, or write metadata=batch=3.",
    )

    def __init__(self, *args: Any, sources: list[str], **options: Any) -> None:
        super().__init__(*args, **options)
        choices = [("", "All sources"), *((name, name) for name in sources)]
        self.fields["source"] = forms.ChoiceField(required=False, choices=choices)


class DeadlineForm(forms.Form):
    deadline = DayField(required=False)


@dataset_page(ADMINS)
def index(request: PageRequest) -> HttpResponse:
    dataset, posted = request.dataset, request.POST if request.method == "POST" else None
    form = DeadlineForm(posted, initial={"deadline": dataset.deadline})
    if form.is_valid():
        with errors_into(form):
            _save(request, form.cleaned_data["deadline"])
            return redirect("assignments:index", dataset.name)
        dataset.refresh_from_db()
    team = workload.team(dataset)
    with_targets = [each for each in team if each.assignment.target is not None]
    ticked = [each.user.username for each in with_targets or (e for e in team if e.shares)]
    context = {
        "form": form,
        "people": team,
        "ticked": posted.getlist("people") if posted else ticked,
        "unassigned": workload.unassigned(dataset, team),
        "forecast": forecast(dataset),
    }
    return render(request, "assignments/index.html", context)


@transaction.atomic
def _save(request: PageRequest, deadline: date | None) -> None:
    assigning.set_deadline(request.dataset, deadline, request.user)
    if "share" not in request.POST:
        messages.success(request, f"The deadline is {'saved' if deadline else 'removed'}.")
    elif left := assigning.share_out(request.dataset, request.POST.getlist("people"), request.user):
        rest = f"These people’s quotas and queues have no room for {left:,} of the reviews."
        messages.warning(request, f"The work is shared out in part. {rest}")
    else:
        messages.success(request, "The work is shared out.")


@dataset_page(ADMINS)
def person(request: PageRequest, user_id: int) -> HttpResponse:
    dataset = request.dataset
    now = workload.of(dataset, get_object_or_404(workload.labellers(dataset), user=user_id))
    row = now.assignment
    form = AssignmentForm(
        request.POST if request.method == "POST" else None,
        sources=list(dataset.sources.order_by("name").values_list("name", flat=True)),
        initial={
            "quota": row.quota,
            "target": row.target,
            "source": row.source.name if row.source else "",
            "filter": now.filter,
        },
    )
    if form.is_valid():
        with errors_into(form):
            assigning.assign(dataset, now.user, form.cleaned_data, request.user)
            messages.success(request, f"{now.user.username}’s assignment is saved.")
            return redirect("assignments:index", dataset.name)
    return render(request, "assignments/person.html", {"form": form, "person": now})
