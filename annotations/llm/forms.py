"""A run's options, with the same limits on the page, in the command and in the API."""

from typing import Any

from django import forms

from annotations.llm.runs import MAX_CONCURRENCY
from curation.models import Dataset

MAX_PROMPT = 20_000
COUNT: dict[str, Any] = {"required": False, "min_value": 1, "max_value": 10**9}
PRICE: dict[str, Any] = {"required": False, "min_value": 0, "max_value": 10**6}
BUDGET: dict[str, Any] = {"required": False, "min_value": 0.0001, "max_value": 10**9}
CONCURRENCY: dict[str, Any] = COUNT | {"max_value": MAX_CONCURRENCY}


def _number(placeholder: str) -> forms.NumberInput:
    return forms.NumberInput({"placeholder": placeholder})


class RunForm(forms.Form):
    source = forms.ChoiceField(required=False)
    limit = forms.IntegerField(label="Records", widget=_number("All"), **COUNT)
    concurrency = forms.IntegerField(label="Calls at once", **CONCURRENCY)
    per_minute = forms.IntegerField(label="Calls a minute", widget=_number("No limit"), **COUNT)
    input_price = forms.FloatField(label="Input price", help_text="USD a million tokens", **PRICE)
    output_price = forms.FloatField(label="Output price", help_text="USD a million tokens", **PRICE)
    budget = forms.FloatField(
        help_text="USD; the run pauses there", widget=_number("None"), **BUDGET
    )
    retry_failed = forms.BooleanField(label="Ask again where a call failed before", required=False)

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = dataset.sources.order_by("name").values_list("name", "name")
        self.fields["source"].choices = [("", "All sources"), *names]  # type: ignore[attr-defined]


class ResumeForm(forms.Form):
    budget = forms.FloatField(label="Budget in USD", widget=_number("No limit"), **BUDGET)


class PromptForm(forms.Form):
    text = forms.CharField(
        label="Prompt", required=False, max_length=MAX_PROMPT, widget=forms.Textarea({"rows": 24})
    )
