"""A scheme as a form, and back. Only the scheme's own reader judges what was typed."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from modeling.schema.attributes import PRESET_ATTRIBUTES
from modeling.schema.reading import MAX_ATTRIBUTES, OWN_KEYS, SUBJECTS, SchemeError
from modeling.schema.scheme import PRESETS, Scheme
from pairveil.core.forms import SmallFileField

PRESET = "preset:"
KINDS = {
    "choice": "Choice of classes",
    "number": "Number, in bands",
    "text": "Free text",
    "place": "Place",
    "money": "Sum of money",
}
_NUMBER = r"(-?\d+(?:,\d{3})*(?:\.\d+)?)"
_BAND = re.compile(rf"(.*?\S)[\s:=\[]+{_NUMBER}(?:\s?(?:to|[-–])\s?|,?\s){_NUMBER}\]?")


class LinesField(forms.CharField):
    """A list, typed with an entry on each line."""

    def __init__(self, rows: int, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": rows}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [
            " ".join(line.split()) for line in super().clean(value).splitlines() if line.strip()
        ]


class AttributeForm(forms.Form):
    # Its name when the page was opened, which tells a new name from a new attribute.
    was = forms.CharField(required=False, widget=forms.HiddenInput)
    name = forms.CharField(error_messages={"required": "Give the attribute a name."})
    kind = forms.ChoiceField(
        choices=[
            ("Your own", list(KINDS.items())),
            ("Ready-made", [(PRESET + name, f"Preset: {name}") for name in PRESET_ATTRIBUTES]),
        ]
    )
    classes = LinesField(3, help_text="One on each line.")
    bands = LinesField(3, help_text="One on each line, such as “young: 0 to 29”.")
    public = forms.BooleanField(required=False, label="A public release may show the text")
    subjects = forms.MultipleChoiceField(
        required=False,
        choices=[(each, each.capitalize()) for each in SUBJECTS],
        widget=forms.CheckboxSelectMultiple,
        label="Whom it may describe",
    )
    guidance = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="For reviewers, auditors and models. A preset has its own, which this replaces.",
    )
    questions = LinesField(2, help_text="Put to the model under test. One on each line.")
    unseen_questions = LinesField(2, help_text="Kept out of training, to test with.")

    def description(self) -> dict[str, Any]:
        """What was typed for another kind stays in the form, and out of the scheme."""
        data = self.cleaned_data
        kind = data["kind"].removeprefix(PRESET)
        preset = PRESET_ATTRIBUTES[kind] if kind != data["kind"] else None
        keys = ["subjects", "guidance", "questions", "unseen_questions"]
        keys += [OWN_KEYS[kind]] if kind in OWN_KEYS else []
        if preset and set(preset.subjects) == set(data["subjects"]):
            keys.remove("subjects")
        return {"preset" if preset else "kind": kind} | {
            key: data[key] for key in keys if data[key]
        }

    def clean_name(self) -> str:
        return re.sub(r"[\s-]+", "_", self.cleaned_data["name"].lower())

    def clean_bands(self) -> dict[str, list[float]]:
        bands = {}
        has_bands = OWN_KEYS.get(self.cleaned_data.get("kind", "")) == "bands"
        for line in self.cleaned_data["bands"] if has_bands else ():
            if not (found := len(line) < 200 and _BAND.fullmatch(line)):
                raise forms.ValidationError(f"Write “{line[:60]}” as a name and two numbers.")
            if found[1] in bands:
                raise forms.ValidationError(f"“{found[1]}” stands twice. Remove one.")
            ends = (each.replace(",", "") for each in found.groups()[1:])
            bands[found[1]] = [float(each) if "." in each else int(each) for each in ends]
        return bands


class SchemeForm(forms.Form):
    """Each attribute's prefix is sent as `attribute`, in the order in which they stand."""

    version = forms.IntegerField(min_value=1, max_value=2**31 - 1, widget=forms.HiddenInput)
    preset = forms.ChoiceField(
        choices=[(name, name) for name in PRESETS], required=False, widget=forms.HiddenInput
    )
    guidelines = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 8}),
        help_text="In Markdown. Reviewers and auditors read them beside their work.",
    )
    languages = forms.CharField(
        required=False, help_text="Those that the records are written in, such as “en, de”."
    )
    # Both are there once the form is valid.
    scheme: Scheme
    earlier_names: dict[str, str]

    def __init__(self, data: QueryDict | None = None, **options: Any) -> None:
        super().__init__(data, **options)
        prefixes = dict.fromkeys(data.getlist("attribute")) if data else {}
        self.attributes = [
            AttributeForm(data, prefix=each) for each in list(prefixes)[: MAX_ATTRIBUTES * 2]
        ]

    @classmethod
    def showing(cls, scheme: Scheme, version: int, preset: str = "") -> "SchemeForm":
        initial = {"guidelines": scheme.guidelines, "languages": ", ".join(scheme.languages)}
        form = cls(initial=initial | {"version": version, "preset": preset})
        for index, (name, described) in enumerate(scheme.as_dict()["attributes"].items()):
            values = _as_typed(name, described) | {"subjects": scheme[name].subjects}
            form.attributes.append(AttributeForm(prefix=f"a{index}", initial=values))
        return form

    def clean(self) -> None:
        named: dict[str, AttributeForm] = {}
        for each in filter(AttributeForm.is_valid, self.attributes):
            if named.setdefault(each.cleaned_data["name"], each) is not each:
                each.add_error("name", "Another attribute has this name.")
        if not self.errors and not any(each.errors for each in self.attributes):
            self._read(named)
        if any(each.errors for each in self.attributes):
            self.add_error(None, "Mend what is marked in the attributes.")

    def _read(self, named: Mapping[str, AttributeForm]) -> None:
        description = {
            "guidelines": self.cleaned_data["guidelines"],
            "languages": re.findall(r"[^\s,;]+", self.cleaned_data["languages"]),
            "attributes": {name: each.description() for name, each in named.items()},
        }
        self.earlier_names = {each.cleaned_data["was"]: name for name, each in named.items()}
        try:
            self.scheme = Scheme(description)
        except SchemeError as error:
            if attribute := named.get(error.attribute):
                field = error.field if error.field in attribute.fields else "name"
                attribute.add_error(field, error.message)
            elif not named:
                self.add_error(None, "Add at least one attribute.")
            else:
                self.add_error(error.field if error.field in self.fields else None, error.message)

    def problems(self) -> list[str]:
        """For the preview, where no field stands beside them."""
        found = [
            f"{each['name'].value() or 'New attribute'}: {message}"
            for each in self.attributes
            for messages in each.errors.values()
            for message in messages
        ]
        return found or [str(message) for each in self.errors.values() for message in each]


class FileForm(forms.Form):
    file = SmallFileField(label="A scheme file (TOML)")


def _as_typed(name: str, described: Mapping[str, Any]) -> dict[str, Any]:
    kind = described.get("kind") or PRESET + described["preset"]
    bands = [f"{band}: {low} to {high}" for band, (low, high) in described.get("bands", {}).items()]
    return {**described, "was": name, "name": name, "kind": kind, "bands": bands}
