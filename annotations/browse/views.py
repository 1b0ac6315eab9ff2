from collections.abc import Iterator, Mapping
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotations.browse import wording
from annotations.browse.details import details
from annotations.browse.filters import (
    PRIVACY,
    STATUSES,
    UNASSESSED,
    PagedRecordFilters,
    RecordFilters,
    matching,
    reviewers,
)
from annotations.browse.paging import Page, page_of
from annotations.browse.summaries import summaries
from annotations.models import Review
from annotations.overlay import overlay
from annotations.review.amending import may_open
from annotations.scoring.queries import concept_counts
from curation.access import RESEARCHERS, PageRequest, dataset_page
from curation.models import Dataset
from modeling.schema.labels import STATES

PAGE_SIZE = 30
DAYS = {"since": "Reviewed from", "until": "to"}
SWITCHES = {"inherited": "Inherited", "breaks": "Breaks a rule", "duplicates": "Duplicates"}


@dataset_page(RESEARCHERS)
def records(request: PageRequest) -> HttpResponse:
    dataset, query = request.dataset, request.GET.copy()
    # One menu holds the attributes and their classes.
    query["attribute"], has_class, value = query.get("attribute", "").partition("=")
    if has_class:
        query["value"] = value
        return redirect(f"{request.path}?{query.urlencode()}")
    filters = PagedRecordFilters.of(query, dataset)
    if filters.is_valid():
        chosen = filters.validated_data
        page = page_of(matching(dataset, chosen), chosen["page"], PAGE_SIZE)
    else:
        chosen, page = filters.initial_data, Page(1, [], has_next=False)
    current = {name: str(value) for name, value in chosen.items()}
    current["attribute"] = _label_choice(chosen)
    context = {
        "page": page,
        # Where there are more pages, the browser asks for the count once this one is shown.
        "count": len(page.record_ids) if page.number == 1 and not page.has_next else None,
        "cards": summaries(dataset, page.record_ids),
        "chosen": chosen,
        "is_filtered": bool(chosen.keys() & filters.fields.keys() - {"page", "page_size"}),
        "problems": filters.errors,
        "menus": [
            (name, title, options, current.get(name))
            for name, title, options in _menus(dataset, chosen)
        ],
        "days": [(name, title, current.get(name, "")) for name, title in DAYS.items()],
        "has_metadata": "metadata" in chosen or dataset.records.exclude(metadata={}).exists(),
        "switches": [(name, title, chosen.get(name)) for name, title in SWITCHES.items()],
    }
    return render(request, "browse/records.html", context)


@dataset_page(RESEARCHERS)
def count(request: PageRequest) -> HttpResponse:
    filters = RecordFilters.of(request.GET, request.dataset)
    found = matching(request.dataset, filters.validated_data).count() if filters.is_valid() else 0
    return render(request, "browse/count.html", {"count": found})


@dataset_page(RESEARCHERS)
def record(request: PageRequest, record_id: int) -> HttpResponse:
    stored = get_object_or_404(request.dataset.records, pk=record_id)
    known = details(request.dataset, stored, request.user, request.role)
    permalink, scheme = known["provenance"]["permalink"], request.dataset.scheme
    context = {
        "record": known,
        "regions": overlay(
            request.dataset.scheme, {each["attribute"]: each["data"] for each in known["labels"]}
        ),
        "explanation": known["explanation"],
        "excluded_for": wording.exclusion(known["excluded_for"]),
        "labels": [
            (wording.title(label["attribute"]), label, wording.label_phrase(label["data"]))
            for label in known["labels"]
        ],
        "unassessed": list(map(wording.title, known["unassessed"])),
        "retired": [
            (wording.title(name), wording.label_phrase(label))
            for name, label in known["retired_labels"].items()
        ],
        "metadata": sorted(
            (key, wording.metadata_text(value)) for key, value in stored.metadata.items()
        ),
        "proposals": [(each, wording.proposal_rows(each, scheme)) for each in known["proposals"]],
        "history": [wording.change_in_words(each, scheme) for each in known["history"]],
        # An imported file chooses this address, so nothing else becomes a link.
        "post_url": permalink if permalink.startswith("https://www.reddit.com/") else "",
        "may_amend": may_open(
            request.user, request.role, Review.objects.filter(record=stored).first()
        ),
    }
    return render(request, "browse/record.html", context)


def _label_choice(chosen: Mapping[str, Any]) -> str:
    return "=".join(chosen[key] for key in ("attribute", "value") if key in chosen)


def _label_options(dataset: Dataset, chosen: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, attribute in dataset.scheme.items():
        yield name, attribute.title
        asked = [chosen["value"]] if "value" in chosen and chosen.get("attribute") == name else []
        for value in dict.fromkeys([*attribute.classes(dataset.income_scale), *asked]):
            yield f"{name}={value}", f"{attribute.title}: {value}"


def _menus(dataset: Dataset, chosen: Mapping[str, Any]) -> list[tuple[str, str, Any]]:
    sources = dataset.sources.order_by("name").values_list("name", flat=True)
    states = (*STATES, UNASSESSED) if dataset.scheme_version > 1 else STATES
    people = reviewers(dataset).order_by("username").values_list("username", flat=True)
    numbers = range(dataset.scheme_version, 0, -1) if dataset.scheme_version > 1 else ()
    menus = [
        ("source", "Source", [(name, name) for name in sources]),
        ("status", "Status", list(STATUSES.items())),
        ("attribute", "Attribute", list(_label_options(dataset, chosen))),
        ("state", "Label state", [(each, each.title()) for each in states]),
        ("privacy", "Private or public", list(PRIVACY.items())),
        ("concept", "Concept", [(name, f"{name} ({n:,})") for name, n in concept_counts(dataset)]),
        ("reviewer", "Reviewer", [(name, name) for name in people]),
        ("guidelines", "Guidelines", [(str(number), f"Version {number}") for number in numbers]),
    ]
    return [menu for menu in menus if menu[2]]
