from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.models import Scoring
from annotations.scoring.reading import concept_counts
from curation.access import ADMINS, RESEARCHERS, PageRequest, dataset_page
from curation.models import Dataset
from exports.training.forms import SmallFileField
from exports.training.scoring import services
from exports.training.services import runs_of
from pairveil.core.errors import UserError
from pairveil.core.forms import errors_into

COMMONEST_SHOWN = 24


class ScoringForm(forms.Form):
    run: "forms.ModelChoiceField[Any]" = forms.ModelChoiceField(
        None, required=False, label="Model", empty_label="None: concepts alone"
    )
    queue_order = forms.ChoiceField(
        choices=Scoring.Order.choices, label="Review queue", help_text="Ordering needs a model."
    )
    model_file = SmallFileField(
        label="Or a model file", help_text="A model.json from pairveil train privlex."
    )
    encoder = forms.CharField(
        max_length=300,
        required=False,
        help_text="A CLIP or SigLIP model. Leave blank for the model’s own, or for SigLIP.",
    )

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        runs: Any = self.fields["run"]
        runs.queryset = services.usable_runs(dataset)
        runs.label_from_instance = lambda run: f"{run} on {run.release}"


@dataset_page(ADMINS)
def scoring(request: PageRequest) -> HttpResponse:
    dataset = request.dataset
    form = ScoringForm(dataset, initial={"run": request.GET.get("run")})
    if request.method == "POST":
        form = ScoringForm(dataset, request.POST, request.FILES)
        if form.is_valid():
            with errors_into(form):
                services.start_scoring(dataset, request.user, **form.cleaned_data)
                return redirect("training:scoring", dataset.name)
    commonest = sorted(concept_counts(dataset), key=lambda each: -each[1])[:COMMONEST_SHOWN]
    context = {"form": form, "orders": Scoring.Order.choices, "concepts": commonest}
    return render(request, "training/scoring.html", context | services.status(dataset))


@dataset_page(RESEARCHERS)
@require_POST
def score_with_run(request: PageRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(runs_of(request.dataset), pk=run_id)
    if not services.usable_runs(request.dataset).contains(run):
        raise UserError("Only a finished PrivLEX run can score the dataset.")
    services.score_with_run(run, request.user, request.role)
    messages.success(request, "Scoring has started. Records can then be filtered by concept.")
    return redirect("overview:jobs", request.dataset.name)


@dataset_page(ADMINS)
@require_POST
def queue_order(request: PageRequest) -> HttpResponse:
    order = request.POST.get("order", "")
    if order not in Scoring.Order.values:
        raise UserError("Choose one of the orders.")
    services.set_queue_order(request.dataset, order)
    messages.success(request, f"The review queue is now: {Scoring.Order(order).label.lower()}.")
    return redirect("training:scoring", request.dataset.name)


@dataset_page(ADMINS)
@require_POST
def remove(request: PageRequest) -> HttpResponse:
    services.remove_scoring(request.dataset, request.user)
    messages.success(request, "The scores are removed.")
    return redirect("training:scoring", request.dataset.name)
