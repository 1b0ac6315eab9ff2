from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotations.quality.measuring import measure
from annotations.quality.planting import plantable
from annotations.quality.shares import MOST, set_shares
from curation.access import ADMINS, PageRequest, dataset_page


class SharesForm(forms.Form):
    hidden_share = forms.FloatField(
        label="Hide the proposal on (%)",
        min_value=0,
        max_value=round(100 * MOST["hidden_share"]),
        help_text="These records are reviewed from a blank form. 10 is a good start.",
    )
    check_share = forms.FloatField(
        label="Planted checks (%)",
        min_value=0,
        max_value=round(100 * MOST["check_share"]),
        help_text="Settled records with one label made wrong. Reviewers are told. 0 is off.",
    )


@dataset_page(ADMINS)
def index(request: PageRequest) -> HttpResponse:
    dataset = request.dataset
    percents = {name: f"{100 * getattr(dataset, name):g}" for name in MOST}
    form = SharesForm(request.POST if request.method == "POST" else None, initial=percents)
    if form.is_valid():
        set_shares(dataset, **{name: value / 100 for name, value in form.cleaned_data.items()})
        messages.success(request, "Saved. It applies to the records that are handed out next.")
        return redirect("quality:index", dataset.name)
    quality = measure(dataset)
    context = {
        "form": form,
        "quality": quality,
        "reviewers": sorted(
            quality.reviewers, key=lambda row: row.caught.value if row.caught else 1
        ),
        "lacks_settled": dataset.check_share and not plantable(dataset).exists(),
    }
    return render(request, "quality/index.html", context)
