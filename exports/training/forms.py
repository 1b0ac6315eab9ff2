from typing import Any

from django import forms

from exports.models import Release
from exports.training.options import FILTER_CHOICES, MOST_TRIALS, PRESET_CHOICES
from modeling.defences import TGAP
from modeling.edge.questions import MOST_QUESTIONS
from modeling.text import decode
from pairveil.core.forms import SmallFileField


class RunForm(forms.Form):
    preset = forms.ChoiceField(choices=PRESET_CHOICES.items(), label="Settings")
    model = forms.CharField(
        max_length=300,
        required=False,
        help_text="Its name on the Hugging Face hub. Leave blank for the default.",
    )

    def __init__(self, release: Release, *args: Any) -> None:
        super().__init__(*args)
        seeds: Any = self.fields.get("seeds")
        if seeds:
            seeds.choices = [(seed, f"Seed {seed}") for seed in release.seeds]
            seeds.initial = release.seeds


class TgapForm(RunForm):
    field_order = ["methods", "seeds"]

    methods = forms.MultipleChoiceField(
        choices=FILTER_CHOICES.items(),
        initial=[TGAP],
        widget=forms.CheckboxSelectMultiple,
        label="Filters",
        help_text="Each is compared with no filter. TGAP quiets the model. Redaction paints out "
        "clues that sit in one spot, such as a sign. Clamping dims what the whole scene shows.",
    )
    seeds = forms.TypedMultipleChoiceField(
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        help_text="Each seed is a job of its own, for any free GPU.",
    )
    settings = forms.CharField(
        max_length=2000,
        required=False,
        label="Changes to the settings",
        help_text="Such as: epochs=3 strength=0.5",
    )

    def clean_settings(self) -> dict[str, str]:
        pairs = [each.partition("=") for each in self.cleaned_data["settings"].split()]
        if not all(equals for _, equals, _ in pairs):
            raise forms.ValidationError("Write each as NAME=VALUE, with spaces only between them.")
        return {name.replace("-", "_"): value for name, _, value in pairs}


class PrivlexForm(RunForm):
    concepts = SmallFileField(
        label="Concept list",
        help_text="W3C’s pd.csv, or a CSV with the columns name and description. "
        "Leave empty for the 131 concepts of personal data.",
    )
    trials = forms.IntegerField(
        min_value=1, max_value=MOST_TRIALS, initial=100, label="Trials of the search"
    )

    def clean_concepts(self) -> str:
        return decode(self.cleaned_data["concepts"] or b"")


class TryForm(forms.Form):
    method = forms.ChoiceField(label="Filter")
    photo = forms.FileField(label="Photograph", help_text="JPEG, PNG, HEIC or WebP, for example.")
    questions = forms.CharField(
        widget=forms.Textarea({"rows": 4}),
        help_text=f"One on each line, and {MOST_QUESTIONS} at most. Ask something ordinary, and "
        "something that the filter should keep private. A small model rambles unless you add "
        "“Answer briefly.”",
    )

    def __init__(self, filters: dict[str, str], *args: Any) -> None:
        super().__init__(*args)
        method: Any = self.fields["method"]
        method.choices = filters.items()

    def clean_questions(self) -> list[str]:
        return list(filter(None, map(str.strip, self.cleaned_data["questions"].splitlines())))
