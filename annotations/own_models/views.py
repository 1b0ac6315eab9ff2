import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from annotations.own_models.adding import add_proposals, rows_of
from annotations.own_models.reading import MAX_MODEL
from curation.access import RESEARCHERS, PageRequest, dataset_page
from curation.sources.folders import File, Folder
from pairveil.core.accounts.receipts import repeatable

MAX_FILE_BYTES = 20_000_000
ROWS_SHOWN = 200


class ProposalsFileForm(forms.Form):
    file = forms.FileField(help_text="JSONL or a table, with each record’s id. Up to 20 MB.")
    model = forms.CharField(
        label="Model’s name", max_length=MAX_MODEL, help_text="Reviewers see it, with the score."
    )
    source = forms.CharField(
        required=False, max_length=100, help_text="Needed only where two sources share an id."
    )

    def clean_file(self) -> File:
        sent = self.cleaned_data["file"]
        if sent.size > MAX_FILE_BYTES:
            raise forms.ValidationError(f"The file is over {MAX_FILE_BYTES:,} bytes. Split it.")
        return File(_InMemory(sent.read()), sent.name)


class _InMemory(Folder):
    """The file is never stored, so that an erasure has no copy to find."""

    title, place = "", Path()

    def __init__(self, content: bytes) -> None:
        super().__init__()
        self._content = content

    def names(self) -> Iterator[str]:
        return iter(())

    def has(self, name: str) -> bool:
        return False

    def size(self, name: str) -> int:
        return len(self._content)

    def open(self, name: str) -> IO[bytes]:
        return io.BytesIO(self._content)


@dataset_page(RESEARCHERS)
@require_http_methods(["GET", "POST"])
def upload(request: PageRequest) -> HttpResponse:
    form = ProposalsFileForm(request.POST or None, request.FILES or None)
    context: dict[str, Any] = {"form": form, "shown": ROWS_SHOWN}
    if not form.is_valid():
        return repeatable(render(request, "proposals/upload.html", context))
    rows = rows_of(form.cleaned_data.pop("file"))
    outcome = add_proposals(request.dataset, rows, by=request.user, **form.cleaned_data)
    context |= {name: outcome[name][:ROWS_SHOWN] for name in ("refused", "unused", "breaks")}
    return render(request, "proposals/upload.html", context | {"outcome": outcome})
