from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotations.browse import wording
from annotations.dataset_settings import change_settings
from annotations.independent import disagreements, measuring
from annotations.independent.comparing import EXCLUSION, UTILITY, Reading
from annotations.independent.disagreements import Disagreement
from annotations.independent.seats import MOST_REVIEWS
from annotations.models import Opinion, Review, Task
from annotations.overlay import overlay_of_several
from annotations.review.feedback import rules_stamp
from curation.access import ADMINS, RESEARCHERS, PageRequest, dataset_page
from pairveil.core.errors import Conflict, Invalid


class ReviewsForm(forms.Form):
    reviews_per_record = forms.IntegerField(
        min_value=1,
        max_value=MOST_REVIEWS,
        help_text="By different people. Lowering it settles the records that then have enough.",
    )
    independent_share = forms.FloatField(
        label="Of the records (%)",
        min_value=0,
        max_value=100,
        help_text="Drawn at random. The others get one review.",
    )
    proposal_for_all = forms.BooleanField(
        label="Show the proposal to every reviewer",
        required=False,
        help_text="Quicker, but people who start from one proposal agree more.",
    )


class Cell(NamedTuple):
    phrase: wording.Phrase
    # The opinion's id, where its answer can be chosen.
    choice: str


class Row(NamedTuple):
    name: str
    title: str
    differs: bool
    cells: list[Cell]
    chosen: str
    problems: list[str]


@dataset_page(RESEARCHERS)
def agreement(request: PageRequest) -> HttpResponse:
    dataset = request.dataset
    current = {name: getattr(dataset, name) for name in ReviewsForm.base_fields}
    current["independent_share"] = f"{100 * dataset.independent_share:g}"
    return _agreement_page(request, ReviewsForm(initial=current))


@dataset_page(ADMINS)
def change_reviews(request: PageRequest) -> HttpResponse:
    if request.method == "POST":
        form = ReviewsForm(request.POST)
        if not form.is_valid():
            return _agreement_page(request, form)
        share = {"independent_share": form.cleaned_data["independent_share"] / 100}
        change_settings(request.dataset, form.cleaned_data | share, request.user)
        messages.success(request, "Saved. It applies to the records that have no label yet.")
    return redirect("independent:agreement", request.dataset.name)


def _agreement_page(request: PageRequest, form: ReviewsForm) -> HttpResponse:
    waiting = request.dataset.tasks.filter(state=Task.State.OPEN)
    given = Opinion.objects.filter(task__in=waiting, state=Opinion.State.GIVEN)
    context = {
        "form": form,
        "figures": measuring.agreement(request.dataset),
        "begun": given.values("task").distinct().count(),
        "disputed": disagreements.waiting(request.dataset).count(),
    }
    return render(request, "independent/agreement.html", context)


@dataset_page(ADMINS)
def disagreement_list(request: PageRequest) -> HttpResponse:
    tasks = Paginator(disagreements.waiting(request.dataset), 50).get_page(request.GET.get("page"))
    rows = [
        (found, [wording.title(name) for name in found.differs])
        for found in map(disagreements.read, tasks)
    ]
    return render(request, "independent/disagreements.html", {"tasks": tasks, "rows": rows})


@dataset_page(ADMINS)
def side_by_side(request: PageRequest, disagreement: int) -> HttpResponse:
    dataset, problems = request.dataset, dict[str, list[str]]()
    try:
        found = disagreements.find(dataset, disagreement)
        if request.method == "POST":
            _settle(request, found)
            return _go_on(request, found.task)
    except Conflict as error:
        messages.error(request, str(error))
        return redirect("independent:disagreements", dataset.name)
    except Invalid as error:
        messages.error(request, "Nothing is saved yet. See what is marked below.")
        for field, _, message in error.problems:
            name = field.removeprefix("labels.").partition(".")[0]
            problems.setdefault(name, []).append(message)
    record, labels = found.task.record, {str(x.opinion.user): x.labels for x in found.readings}
    context = {
        "found": found,
        "record": record,
        "rows": list(_rows(found, request.POST.dict(), problems)),
        "regions": overlay_of_several(dataset.scheme, labels),
        "has_review": any(each.opinion.body for each in found.readings),
        "exclusions": Review.Exclusion.choices,
        "rules": rules_stamp(dataset),
        "waiting": disagreements.waiting(dataset).count(),
        "following": _following(found.task),
    }
    return render(request, "independent/side_by_side.html", context)


def _settle(request: PageRequest, found: Disagreement) -> None:
    body: dict[str, Any] = {"exclude_for": request.POST.get("exclude_for")}
    if not body["exclude_for"]:
        choices = {name: request.POST.get(f"choice-{name}", "") for name in found.differs}
        body = disagreements.chosen_body(found, choices) | {"rules": request.POST.get("rules")}
    claim = disagreements.settle(request.dataset, request.user, found.task.pk, body)
    word = "excluded" if "exclude_for" in body else "settled"
    messages.success(request, f"{claim.record.external_id} is {word}.")


def _following(task: Task) -> int | None:
    others = task.dataset.tasks.filter(state=Task.State.DISPUTED).exclude(pk=task.pk)
    ids = others.order_by("pk").values_list("pk", flat=True)
    return ids.filter(pk__gt=task.pk).first() or ids.first()


def _go_on(request: PageRequest, task: Task) -> HttpResponse:
    if following := _following(task):
        return redirect("independent:disagreement", request.dataset.name, following)
    return redirect("independent:disagreements", request.dataset.name)


def _rows(
    found: Disagreement, posted: Mapping[str, Any], problems: Mapping[str, list[str]]
) -> Iterator[Row]:
    excludes = any(each.opinion.excluded_for for each in found.readings)
    for name in (*[EXCLUSION] * excludes, UTILITY, *found.task.dataset.scheme):
        differs = name in found.differs
        cells = [_cell(each, name, differs) for each in found.readings]
        chosen = posted.get(f"choice-{name}", "")
        yield Row(name, wording.title(name), differs, cells, chosen, problems.get(name, []))


def _cell(reading: Reading, name: str, differs: bool) -> Cell:
    parts = {UTILITY: reading.utility, EXCLUSION: reading.opinion.excluded_for, **reading.labels}
    part = parts.get(name) or None
    can_win = differs and part and name != EXCLUSION and name not in reading.outdated
    phrase = wording.phrase(name, part)
    if name in reading.outdated:
        phrase = phrase._replace(detail="It no longer fits the scheme.")
    return Cell(phrase, str(reading.opinion.pk) if can_win else "")
