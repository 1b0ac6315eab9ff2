from collections.abc import Sequence
from typing import Any

from django import forms

from curation.importing.gathering import DUMP
from curation.reddit.prerequisites import MAX_BASIS
from curation.sources.formats import FORMATS, images
from curation.sources.roles import Columns

FORMAT_CHOICES = {
    **{name: each.title for name, each in FORMATS.items()},
    images.NAME: "Plain images",
    DUMP: "Reddit dump",
}
_ROLE_TITLES = {"private": "Private or public", "ignore": "Not used"}


class _SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class _SeveralFiles(forms.FileField):
    widget = _SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(each) for each in data or [None]]


class OptionsForm(forms.Form):
    ENCODINGS = {
        "utf-8": "Unicode",
        "cp1252": "Western European Windows",
        "cp1250": "Central European Windows",
        "cp1251": "Cyrillic Windows",
        "mac-roman": "Older Macs",
        "gbk": "Simplified Chinese",
        "big5": "Traditional Chinese",
        "cp932": "Japanese",
        "cp949": "Korean",
    }

    encoding = forms.CharField(
        required=False,
        max_length=40,
        widget=forms.TextInput({"list": "encodings", "placeholder": "Detect it"}),
        help_text="Choose one if letters in the preview look wrong.",
    )
    reviewed = forms.BooleanField(
        required=False,
        label="The labels are already reviewed",
        help_text="They skip the queue and stay marked as inherited. Otherwise they are proposals.",
    )
    dry_run = forms.BooleanField(required=False, label="Only check every row, and import nothing")
    format = forms.ChoiceField(required=False, choices={"": "Detect it", **FORMAT_CHOICES})
    source = forms.CharField(
        required=False, max_length=100, help_text="Leave it blank to take the name from the file."
    )
    sample = forms.IntegerField(
        required=False, min_value=1, max_value=10**9, help_text="Take this many rows, at random."
    )
    seed = forms.IntegerField(
        initial=0, required=False, help_text="The same seed, the same sample."
    )
    basis = forms.CharField(
        required=False,
        max_length=MAX_BASIS,
        help_text="For a first Reddit dump: Reddit's approval or an ethics reference.",
    )

    def clean_seed(self) -> int:
        return self.cleaned_data["seed"] or 0


class UploadForm(OptionsForm):
    files = _SeveralFiles(  # type: ignore[assignment]
        allow_empty_file=True,
        help_text="A data file with a zip of its images, one zip that holds both, or plain images.",
    )


def role_form(tables: Sequence[Columns], roles: Sequence[str], **arguments: Any) -> forms.Form:
    """A field for each column, named by its place, as a header may be anybody's words."""
    form = forms.Form(**arguments)
    for number, (name, role) in enumerate(columns_of(tables).items()):
        choices = {
            each: _ROLE_TITLES.get(each, each.replace("_", " ").capitalize()) for each in roles
        }
        form.fields[f"role-{number}"] = forms.ChoiceField(
            label=name, initial=role, choices=choices, required=False
        )
    return form


def columns_of(tables: Sequence[Columns]) -> dict[str, str]:
    """A role is chosen for a column's name, in whichever table that is."""
    return {name: role for table in tables for name, role in table.roles.items()}


class SourceForm(forms.Form):
    licence = forms.CharField(
        required=False, max_length=300, help_text="Named in each release's datasheet."
    )
    basis = forms.CharField(
        required=False,
        max_length=MAX_BASIS,
        widget=forms.Textarea({"rows": 2}),
        help_text="The approval or ethics reference under which the records are held.",
    )
    allow_remote_llm = forms.BooleanField(
        required=False, label="Its images and text may be sent to a remote LLM"
    )
    is_public = forms.BooleanField(
        required=False,
        label="Its records are already public",
        help_text="A public release then keeps their locations and self-descriptions word for "
        "word. Never for Reddit. Importing more records into the source takes the mark off.",
    )
