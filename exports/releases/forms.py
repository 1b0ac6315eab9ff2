from itertools import count
from typing import Any

from django import forms

from curation.models import Dataset
from exports.releases.options import INTERNAL, MAX_TEXT, PUBLIC, Options

_DEFAULTS = Options()
# With fewer reviewed images, three sides would often be refused.
FEWEST_FOR_TEST = 10


class ReleaseForm(forms.Form):
    name = forms.CharField(max_length=60)
    profile = forms.ChoiceField(
        label="Who is it for?",
        choices=[
            (INTERNAL, "Internal: all that training needs"),
            (PUBLIC, "Public: labels and splits, with no image or source text"),
        ],
        initial=INTERNAL,
        widget=forms.RadioSelect,
    )
    images = forms.BooleanField(label="Include the images", initial=True, required=False)
    include_ids = forms.BooleanField(
        label="Include source and post ids",
        help_text="A post id beside private labels identifies a person.",
        required=False,
    )

    seeds = forms.CharField(
        initial=" ".join(map(str, _DEFAULTS.seeds)), help_text="One split for each.", max_length=300
    )
    validation = forms.FloatField(label="Validation, %", initial=20, min_value=1, max_value=99)
    test = forms.FloatField(
        label="Test, %",
        help_text="The same for every seed.",
        initial=0,
        min_value=0,
        max_value=98,
        required=False,
    )
    keep_sides_of = forms.ChoiceField(
        label="Keep the sides of",
        help_text="Records that are in both stay where they were, so results remain comparable.",
        required=False,
    )

    sources = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    attributes = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    min_certainty = forms.TypedChoiceField(
        label="Lowest certainty",
        choices=[("", "Any"), *((step, f"{step} of 5") for step in range(2, 6))],
        coerce=int,
        empty_value=0,  # type: ignore[arg-type]
        required=False,
    )
    inherited = forms.BooleanField(label="Include inherited labels", initial=True, required=False)

    creator = forms.CharField(
        label="Published by", help_text="A lab or a person.", max_length=MAX_TEXT, required=False
    )
    url = forms.CharField(label="Its web page", max_length=MAX_TEXT, required=False)

    def __init__(self, dataset: Dataset, data: Any = None) -> None:
        names = list(dataset.releases.order_by("-pk").values_list("name", flat=True))
        ready = dataset.releases.ready().order_by("-pk")
        self._sources = sorted(dataset.sources.values_list("name", flat=True))
        suggested = next(f"v{n}" for n in count(1) if f"v{n}" not in names)
        initial: dict[str, Any] = {
            "name": suggested,
            "sources": self._sources,
            "attributes": [*dataset.scheme],
        }
        images = dataset.records.filter(review__excluded_for="").values("image").distinct()
        if images.order_by()[:FEWEST_FOR_TEST].count() == FEWEST_FOR_TEST:
            initial["test"] = 20
        super().__init__(data, initial=initial)
        fields: dict[str, Any] = self.fields
        fields["sources"].choices = [(name, name) for name in self._sources]
        fields["attributes"].choices = [(name, each.title) for name, each in dataset.scheme.items()]
        earlier = ready.values_list("name", "name")
        fields["keep_sides_of"].choices = [("", "No release: split afresh"), *earlier]

    def clean_seeds(self) -> list[int]:
        words = self.cleaned_data["seeds"].replace(",", " ").split()
        if not all(word.isdecimal() for word in words):
            raise forms.ValidationError("Give whole numbers, such as 0 1 2.")
        return list(map(int, words))

    def clean_validation(self) -> float:
        return round(float(self.cleaned_data["validation"]) / 100, 6)

    def clean_test(self) -> float:
        return round(float(self.cleaned_data["test"] or 0) / 100, 6)

    def options(self) -> Options:
        values = {key: value for key, value in self.cleaned_data.items() if key != "name"}
        if set(values["sources"]) == set(self._sources):
            values["sources"] = []
        return Options.from_json(values)
