"""The confirmation of a recall. The selection is in the address, as on the records page."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotations.browse.paging import page_of
from annotations.browse.summaries import summaries
from annotations.recall import reopening
from annotations.recall.api import selection
from curation.access import ADMINS, PageRequest, dataset_page
from pairveil.core.forms import errors_into

SHOWN = 6


class RecallForm(forms.Form):
    reason = forms.CharField(
        label="Why (optional)",
        required=False,
        max_length=reopening.MAX_REASON,
        help_text="Shown to the author and to whoever gets each record next. Quote no record.",
    )
    to_anyone = forms.BooleanField(
        label="The same person may review them again",
        required=False,
        help_text="Otherwise they go to someone else, where there is anyone else.",
    )


@dataset_page(ADMINS)
def confirm(request: PageRequest) -> HttpResponse:
    dataset = request.dataset
    given = {name: text for name, text in request.GET.dict().items() if text.strip()}
    chosen = selection(given, dataset)
    if not chosen:
        messages.info(request, "Filter the records first, then recall the ones that are found.")
        return redirect("browse:records", dataset.name)
    form = RecallForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_into(form):
            # The page writes the count anew each time, so it is no field of the form.
            shown = request.POST.get("expected", "")[:10]
            options = form.cleaned_data | {"expected": int(shown) if shown.isdecimal() else 0}
            done = reopening.recall(dataset, chosen, request.user, **options)
            messages.success(request, reopening.in_words(done))
            return redirect("browse:records", dataset.name)
    first = page_of(reopening.recallable(dataset, chosen), 1, SHOWN)
    context = {
        "form": form,
        "preview": reopening.preview(dataset, chosen),
        "filters": given,
        "cards": summaries(dataset, first.record_ids),
    }
    return render(request, "recall/confirm.html", context)
