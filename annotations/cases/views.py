"""The inbox, the list of hard cases, and one record's thread."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotations.cases import examples, inbox, threads
from curation.access import ADMINS, MEMBERS, RESEARCHERS, PageRequest, dataset_page
from curation.models import Record
from pairveil.core.forms import errors_into

PAGE_SIZE = 30


def _text(label: str) -> forms.CharField:
    """The limit is the service's, which counts a line break once, as the browser does."""
    attrs = {"rows": 3, "maxlength": threads.MAX_TEXT}
    return forms.CharField(label=label, widget=forms.Textarea(attrs))


class MessageForm(forms.Form):
    text = _text("Your message")


class ExampleForm(forms.Form):
    explanation = _text("What it teaches")


@dataset_page(MEMBERS)
def inbox_page(request: PageRequest) -> HttpResponse:
    rows = inbox.notices(request.dataset, request.user)
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    # Listed first, so that the page still marks what is new.
    inbox.mark_read(rows.filter(pk__in=[each.pk for each in page]))
    return render(request, "cases/inbox.html", {"items": page})


@dataset_page(MEMBERS)
def index(request: PageRequest) -> HttpResponse:
    dataset, user = request.dataset, request.user
    state = asked if (asked := request.GET.get("state", "")) in threads.STATES else ""
    rows = threads.cases(dataset, user, request.role, state)
    context = {
        "items": Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")),
        "state": state,
        "states": threads.STATES,
        "waiting": request.role in ADMINS and threads.waiting_for_blindness(dataset, user),
    }
    return render(request, "cases/index.html", context)


@dataset_page(MEMBERS)
def thread(request: PageRequest, record_id: int) -> HttpResponse:
    record = threads.record_or_404(request.dataset, request.user, request.role, record_id)
    form = MessageForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_into(form):
            text, settles = form.cleaned_data["text"], "settles" in request.POST
            threads.write(record, request.user, request.role, text, settles=settles)
            return redirect("cases:thread", request.dataset.name, record.pk)
    return _thread_page(request, record, {"form": form})


@dataset_page(ADMINS)
@require_POST
def example(request: PageRequest, record_id: int) -> HttpResponse:
    record = threads.record_or_404(request.dataset, request.user, request.role, record_id)
    form = ExampleForm(request.POST)
    if "remove" in request.POST:
        examples.remove(record, request.user)
        messages.success(request, "The example has left the guidelines.")
        return redirect("cases:thread", request.dataset.name, record.pk)
    if form.is_valid():
        with errors_into(form):
            added = examples.add(record, request.user, form.cleaned_data["explanation"])
            messages.success(request, f"It is an example from version {added.added_in} on.")
            return redirect("schemes:guidelines", request.dataset.name)
    return _thread_page(request, record, {"form": MessageForm(), "example_form": form})


def _thread_page(request: PageRequest, record: Record, context: dict[str, Any]) -> HttpResponse:
    said = threads.read(record, request.user)
    inbox.mark_read(inbox.notices(request.dataset, request.user).filter(record=record))
    review = getattr(record, "review", None)
    context |= {
        "record": record,
        "thread": said,
        "state": threads.state_of(said),
        "may_browse": request.role in RESEARCHERS,
        "blurred": record.image.high_risk or bool(review and review.excluded_for),
    }
    if request.role in ADMINS:
        context = _about_example(request, record, said[-1].text if said else "") | context
    return render(request, "cases/thread.html", context)


def _about_example(request: PageRequest, record: Record, ruling: str) -> dict[str, Any]:
    current = examples.in_force(record)
    explanation = current.explanation if current else ruling
    return {
        "example": current,
        "is_shown": current and current in examples.shown(request.dataset, request.user),
        "why_not": examples.why_not(record),
        "example_form": ExampleForm(initial={"explanation": explanation}),
    }
