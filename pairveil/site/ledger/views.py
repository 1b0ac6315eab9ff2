from datetime import timedelta

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from curation.access import LABELLERS, PageRequest, dataset_page
from pairveil.core.days import DayField
from pairveil.core.forms import errors_into
from pairveil.site.ledger import counting


class PeriodForm(forms.Form):
    since = DayField(label="From", required=False)
    until = DayField(label="To", required=False)


@dataset_page(LABELLERS)
def index(request: PageRequest) -> HttpResponse:
    form, found = PeriodForm(request.GET), None
    if form.is_valid():
        with errors_into(form):
            found = counting.ledger_for(
                request.dataset, request.user, request.role, **form.cleaned_data
            )
    if found is None:
        return render(request, "ledger/index.html", {"form": form, "periods": _periods()})
    people = found["people"].items()
    days = [(day, name, counts) for name, each in people for day, counts in each["days"].items()]
    context = {
        # The browser's date fields show only the usual spelling.
        "form": PeriodForm(initial=form.cleaned_data),
        "periods": _periods(),
        "ledger": found,
        "headings": counting.headings(found),
        "people": [(name, counting.cells(each)) for name, each in people],
        "total": counting.cells(found["total"]),
        "days": [
            (day, name, counting.cells(counts))
            for day, name, counts in sorted(days, key=lambda row: row[0], reverse=True)
        ],
        "pause": counting.PAUSE.seconds // 60,
    }
    return render(request, "ledger/index.html", context)


def _periods() -> dict[str, str]:
    today = timezone.localdate()
    monday = today - timedelta(today.weekday())
    return {
        "Today": f"since={today}",
        "This week": f"since={monday}",
        "Last week": f"since={monday - timedelta(7)}&until={monday - timedelta(1)}",
        "All": "",
    }
