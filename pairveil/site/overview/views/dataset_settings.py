import re
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotations.dataset_settings import HOURS_IN_A_YEAR, change_settings
from curation.access import ADMINS, PageRequest, dataset_page
from curation.models import Dataset
from pairveil.core.forms import errors_into

MONEY_SETTINGS = ("income_scale", "hours_per_year", "usd_per_unit")
RATE = re.compile(r"([A-Za-z]{3})[\s:=]+(\d*\.?\d+(?:e-?\d+)?)")


class RatesField(forms.CharField):
    """A line for each currency, such as `EUR 1.08`."""

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{code} {rate}" for code, rate in sorted(value.items()))
        return value

    def clean(self, value: Any) -> dict[str, float]:
        rates = {}
        for line in filter(None, map(str.strip, super().clean(value).splitlines())):
            if not (found := RATE.fullmatch(line)):
                raise forms.ValidationError(f"Write “{line}” as a code and a rate: EUR 1.08")
            if (code := found[1].upper()) in rates:
                raise forms.ValidationError(f"{code} has two rates. Keep one.")
            rates[code] = float(found[2])
        return rates


class SettingsForm(forms.Form):
    description = forms.CharField(
        required=False, max_length=2000, widget=forms.Textarea({"rows": 2})
    )
    income_scale = forms.ChoiceField(
        choices=Dataset.IncomeScale.choices,
        widget=forms.RadioSelect,
        help_text="“High” differs between the two, so the scale is fixed once incomes are stored.",
    )
    hours_per_year = forms.IntegerField(
        min_value=1, max_value=HOURS_IN_A_YEAR, help_text="Turns an hourly wage into a yearly one."
    )
    usd_per_unit = RatesField(
        label="Exchange rates",
        required=False,
        max_length=5000,
        widget=forms.Textarea({"rows": 4, "placeholder": "EUR 1.08\nGBP 1.27"}),
        help_text="One currency a line, with what one unit is worth in US dollars. "
        "Stored labels keep the class that they were given.",
    )


@dataset_page(ADMINS)
def edit(request: PageRequest) -> HttpResponse:
    dataset = request.dataset
    current = {name: getattr(dataset, name) for name in SettingsForm.base_fields}
    form = SettingsForm(request.POST or None, initial=current)
    has_money = any(each.kind == "money" for each in dataset.scheme.values())
    for name in () if has_money else MONEY_SETTINGS:
        del form.fields[name]
    if form.is_valid():
        with errors_into(form):
            change_settings(dataset, form.cleaned_data, request.user)
            messages.success(request, "The settings are saved.")
            return redirect("overview:settings", dataset.name)
    return render(request, "overview/settings.html", {"form": form, "has_money": has_money})
