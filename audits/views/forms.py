from typing import Any

from django import forms
from django.core.validators import RegexValidator

from audits import planning
from audits.models import Verdict
from audits.verdicts import MAX_COMMENT
from curation.models import Dataset
from modeling.schema.scheme import PAPER

SIZE = RegexValidator(
    rf"(?i)^([0-9][0-9,]{{0,11}}|{'|'.join(planning.WORDS)})$", "Enter a number, “all” or “auto”."
)


def size_field(attribute: str) -> str:
    """An attribute may be named like one of the form's other fields."""
    return f"size-{attribute}"


def empty_field(attribute: str) -> str:
    return f"empty-{attribute}"


class PlanForm(forms.Form):
    name = forms.CharField(max_length=60, required=False)
    method = forms.ChoiceField(
        label="Sample sizes",
        widget=forms.RadioSelect,
    )
    missed = forms.BooleanField(
        label="Sample empty labels too",
        required=False,
        help_text="To find labels that reviewers missed, and so recall. “auto” is as many as "
        f"the target needs, or {planning.USUAL_SIZE} without one.",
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
            "empty": "None: only look for missed labels",
        }
        for name, attribute in dataset.scheme.items():
            size = forms.CharField(label=attribute.title, required=False, validators=[SIZE])
            fields[size_field(name)] = size
            fields[empty_field(name)] = forms.CharField(
                label=f"{attribute.title}, empty", required=False, validators=[SIZE]
            )

    def size_fields(self) -> list[forms.BoundField]:
        return [self[size_field(name)] for name in self.usual]

    def empty_fields(self) -> list[forms.BoundField]:
        return [self[empty_field(name)] for name in self.usual]

    def clean(self) -> None:
        method = self.cleaned_data.get("method")
        missed = self.cleaned_data["missed"] = self.cleaned_data["missed"] or method == "empty"
        # The page hides the other methods' fields, so a mistake there could not be seen.
        is_shown = {"tolerate": method == "target" or missed}
        for name in self.usual:
            is_shown |= {size_field(name): method == "custom", empty_field(name): missed}
        for name in is_shown:
            if not is_shown[name]:
                self.errors.pop(name, None)
        if method == "target" and not self.data.get("target"):
            self.add_error("target", "Enter the error rate to stay under, such as 2.")

    def plan(self) -> planning.Plan:
        dataset, given = self.dataset, self.cleaned_data
        target = None if given["target"] is None else given["target"] / 100
        sizes = {} if given["method"] == "empty" else self.usual
        tolerate = given.get("tolerate") or 0
        if given["method"] == "custom":
            sizes = {name: _size(given[size_field(name)]) for name in self.usual}
        elif given["method"] == "target" and target is not None:
            sizes = planning.sizes_for_target(dataset, target, tolerate)
        empty = {name: _size(given[empty_field(name)]) for name in self.usual if given["missed"]}
        options = {name: given[name] for name in ("seed", "own_labels")}
        return planning.plan_audit(
            dataset, sizes, empty=empty, target=target, tolerate=tolerate, **options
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
    return text.lower() if text.lower() in planning.WORDS else int(text.replace(",", "") or 0)
