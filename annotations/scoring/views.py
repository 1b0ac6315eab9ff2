from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotations.models import Scoring
from annotations.scoring import services
from annotations.scoring.queries import concept_counts
from curation.access import ADMINS, PageRequest, dataset_page
from curation.models import Dataset
from pairveil.core.errors import UserError
from pairveil.core.forms import SmallFileField, errors_into

COMMONEST_SHOWN = 24


class ScoringForm(forms.Form):
    run = forms.TypedChoiceField(coerce=int, empty_value=None, required=False, label="Model")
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
        models = services.trained_models(dataset)
        runs.choices = {"": "None: concepts alone"} | {id: m.title for id, m in models.items()}


@dataset_page(ADMINS)
def index(request: PageRequest) -> HttpResponse:
    dataset = request.dataset
    form = ScoringForm(dataset, initial={"run": request.GET.get("run")})
    if request.method == "POST":
        form = ScoringForm(dataset, request.POST, request.FILES)
        if form.is_valid():
            with errors_into(form):
                services.start_scoring(dataset, request.user, request.role, **form.cleaned_data)
                return redirect("scoring:index", dataset.name)
    commonest = sorted(concept_counts(dataset), key=lambda each: -each[1])[:COMMONEST_SHOWN]
    context = {"form": form, "orders": Scoring.Order.choices, "concepts": commonest}
    return render(request, "scoring/index.html", context | services.status(dataset))


@dataset_page(ADMINS)
@require_POST
def queue_order(request: PageRequest) -> HttpResponse:
    order = request.POST.get("order", "")
    if order not in Scoring.Order.values:
        raise UserError("Choose one of the orders.")
    services.set_queue_order(request.dataset, order)
    messages.success(request, f"The review queue is now: {Scoring.Order(order).label.lower()}.")
    return redirect("scoring:index", request.dataset.name)


@dataset_page(ADMINS)
@require_POST
def remove(request: PageRequest) -> HttpResponse:
    services.remove_scoring(request.dataset, request.user)
    messages.success(request, "The scores are removed.")
    return redirect("scoring:index", request.dataset.name)
