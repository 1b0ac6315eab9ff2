from typing import Any

from django import forms
from django.core.validators import RegexValidator

from audits import planning
from audits.models import Verdict
from audits.verdicts import MAX_COMMENT
from curation.models import Dataset
from modeling.schema.scheme import PAPER

SIZE = RegexValidator(rf"(?i)^([0-9][0-9,]{{0,11}}|{planning.ALL})$", "Enter a number, or “all”.")


def size_field(attribute: str) -> str:
    """An attribute may be named like one of the form's other fields."""
    return f"size-{attribute}"


class PlanForm(forms.Form):
    name = forms.CharField(max_length=60, required=False)
    method = forms.ChoiceField(
        label="Sample sizes",
        widget=forms.RadioSelect,
    )
    target = forms.FloatField(
        label="Target error rate (%)",
        required=False,
        help_text="Each attribute passes or fails against it.",
    )
    tolerate = forms.IntegerField(
        label="Errors to allow for",
        required=False,
        min_value=0,
        help_text="In each attribute. With 0, one error fails it.",
    )
    seed = forms.IntegerField(help_text="The same seed and labels give the same sample.")
    own_labels = forms.BooleanField(
        label="Let people audit labels that they wrote",
        required=False,
        help_text="For a team of three. It weakens the audit, so every report says so.",
    )

    def __init__(self, dataset: Dataset, data: Any) -> None:
        super().__init__(data)
        self.dataset, self.usual = dataset, planning.usual_sample(dataset.scheme)
        whose = "The TGAP paper's" if dataset.scheme.keys() == PAPER.keys() else "The usual"
        fields: dict[str, Any] = self.fields
        fields["method"].choices = {
            "paper": f"{whose}: {planning.in_words(self.usual)}",
            "target": "Enough to show that the error rate is under a target, at 95%",
            "custom": "My own",
        }
        for name, attribute in dataset.scheme.items():
            size = forms.CharField(label=attribute.title, required=False, validators=[SIZE])
            fields[size_field(name)] = size

    def size_fields(self) -> list[forms.BoundField]:
        return [self[size_field(name)] for name in self.usual]

    def clean(self) -> None:
        method = self.cleaned_data.get("method")
        # The page hides the other methods' fields, so a mistake there could not be seen.
        sizes = tuple(map(size_field, self.usual))
        for owner, names in {"custom": sizes, "target": ("tolerate",)}.items():
            for name in names if method != owner else ():
                self.errors.pop(name, None)
        if method == "target" and not self.data.get("target"):
            self.add_error("target", "Enter the error rate to stay under, such as 2.")

    def plan(self) -> planning.Plan:
        dataset, given = self.dataset, self.cleaned_data
        target = None if given["target"] is None else given["target"] / 100
        sizes = self.usual
        if given["method"] == "custom":
            sizes = {name: _size(given[size_field(name)]) for name in self.usual}
        elif given["method"] == "target" and target is not None:
            sizes = planning.sizes_for_target(dataset, target, given["tolerate"] or 0)
        return planning.plan_audit(
            dataset, sizes, seed=given["seed"], target=target, own_labels=given["own_labels"]
        )


class DecisionForm(forms.Form):
    verdict = forms.ChoiceField(choices=Verdict)
    comment = forms.CharField(
        label="Comment",
        required=False,
        max_length=MAX_COMMENT,
        widget=forms.Textarea({"rows": 1, "placeholder": "For whoever corrects the label"}),
    )


class StepForm(DecisionForm):
    """What the auditor's screen sends. With no seat, it only asks for one."""

    verdict = forms.ChoiceField(choices=[*Verdict.choices, ("skip", "Skip")], required=False)
    seat = forms.IntegerField(required=False)
    revise = forms.BooleanField(required=False)


def _size(text: str) -> int | str:
    return planning.ALL if text.lower() == planning.ALL else int(text.replace(",", "") or 0)
