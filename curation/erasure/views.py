"""Say what to erase, see what would go, and confirm. Names travel only in the first POST."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from curation.access import ADMINS, PageRequest, dataset_page
from curation.erasure import lists, services, targets
from curation.erasure.selection import Selection, plan
from curation.erasure.targets import Kind, Target
from curation.models import Dataset
from pairveil.core.accounts.models import AccessEvent
from pairveil.core.accounts.receipts import repeatable
from pairveil.core.errors import UserError
from pairveil.core.forms import errors_into

CONFIRM_WITHIN_SECONDS = 3600
SHOWN = 24


class ErasureForm(forms.Form):
    kind = forms.ChoiceField(
        label="Erase",
        choices=[
            (Kind.RECORD.value, "Records, by source id or a post's link"),
            (Kind.IMAGE.value, "Images and every record that has them, by SHA-256 or source id"),
            (Kind.AUTHOR.value, "Everything by an author, by their Reddit name"),
            (Kind.AUTHOR_OF.value, "Everything by the author of a record, by its source id"),
        ],
        initial=Kind.RECORD.value,
        widget=forms.RadioSelect,
    )
    values = forms.CharField(
        label="One a line",
        required=False,
        widget=forms.Textarea({"rows": 4, "autocomplete": "off", "spellcheck": "false"}),
    )
    file = forms.FileField(
        label="Or a list",
        required=False,
        help_text="A text file, or a CSV with a source_id, author or image column. It is not kept.",
    )
    column = forms.CharField(
        required=False,
        help_text="The one to read, if a list has several. Say above what it holds, and choose "
        "the list again.",
    )
    source = forms.ChoiceField(required=False, help_text="Needed if two sources share an id.")

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = dataset.sources.order_by("name").values_list("name", flat=True)
        self.fields["source"].choices = [("", "Any"), *((name, name) for name in names)]  # type: ignore[attr-defined]

    def wanted(self) -> list[Target]:
        kind, source = Kind(self.cleaned_data["kind"]), self.cleaned_data["source"]
        wanted = targets.typed(kind, self.cleaned_data["values"].splitlines(), source)
        if upload := self.cleaned_data["file"]:
            wanted += lists.read_list(
                upload, upload.name, source, kind, self.cleaned_data["column"]
            )
        if not wanted:
            raise UserError("Enter what to erase, or choose a list.", field="values")
        return wanted


@dataset_page(ADMINS)
def index(request: PageRequest) -> HttpResponse:
    dataset = request.dataset
    form = ErasureForm(dataset, request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_into(form):
            return _confirmation(request, form.wanted())
    events = AccessEvent.objects.filter(dataset_id=dataset.pk, action="erased")
    context = {
        "form": form,
        "events": events.select_related("user").order_by("-pk")[:10],
        "owed": services.notice(dataset),
    }
    return render(request, "erasure/index.html", context)


@dataset_page(ADMINS)
@require_POST
def confirm(request: PageRequest) -> HttpResponse:
    try:
        fields = signing.loads(
            request.POST.get("selection", ""), salt=_salt(request), max_age=CONFIRM_WITHIN_SECONDS
        )
    except signing.BadSignature:
        messages.error(request, "That preview has expired, and nothing was erased. Start again.")
    else:
        erased, _ = services.erase(request.dataset, Selection(**fields), request.user)
        messages.success(request, f"Erased {erased:,} record{pluralize(erased)}.")
    return redirect("erasure:index", request.dataset.name)


def _confirmation(request: PageRequest, wanted: list[Target]) -> HttpResponse:
    dataset = request.dataset
    selection, preview = plan(dataset, wanted)
    services.note_preview(dataset, selection, request.user)
    # An author's records are counted and never shown, or this would be a search by author.
    named = Selection(selection.record_ids, selection.image_hashes).all_record_ids(dataset)
    context = {
        "preview": preview,
        "records": dataset.records.filter(pk__in=named[:SHOWN]).select_related("image", "source"),
        "not_shown": max(0, len(named) - SHOWN),
        "by_author": bool(selection.author_hashes),
        "absent_posts": len(selection.post_tombstones),
        "selection": signing.dumps(asdict(selection), salt=_salt(request), compress=True),
    }
    return repeatable(render(request, "erasure/confirm.html", context))


def _salt(request: PageRequest) -> str:
    return f"erasure {request.dataset.pk} {request.user.pk}"
