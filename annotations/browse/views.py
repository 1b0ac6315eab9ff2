from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from annotations.browse import wording
from annotations.browse.details import details
from annotations.browse.filters import (
    PRIVACY,
    STATUSES,
    PagedRecordFilters,
    RecordFilters,
    matching,
)
from annotations.browse.paging import Page, page_of
from annotations.browse.summaries import summaries
from annotations.models import Review
from annotations.overlay import overlay
from annotations.review.amending import may_open
from annotations.scoring.queries import concept_counts
from curation.access import RESEARCHERS, PageRequest, dataset_page
from curation.models import Dataset
from modeling.schema.attributes import ATTRIBUTES
from modeling.schema.labels import STATES

PAGE_SIZE = 30
SWITCHES = {"inherited": "Inherited", "breaks": "Breaks a rule", "duplicates": "Duplicates"}


@dataset_page(RESEARCHERS)
def records(request: PageRequest) -> HttpResponse:
    dataset, filters = request.dataset, PagedRecordFilters.of(request.GET)
    if filters.is_valid():
        chosen = filters.validated_data
        page = page_of(matching(dataset, chosen), chosen["page"], PAGE_SIZE)
    else:
        chosen, page = filters.initial_data, Page(1, [], has_next=False)
    context = {
        "page": page,
        # Where there are more pages, the browser asks for the count once this one is shown.
        "count": len(page.record_ids) if page.number == 1 and not page.has_next else None,
        "cards": summaries(dataset, page.record_ids),
        "chosen": chosen,
        "is_filtered": bool(chosen.keys() & filters.fields.keys() - {"page", "page_size"}),
        "problems": filters.errors,
        "menus": [
            (name, title, options, chosen.get(name)) for name, title, options in _menus(dataset)
        ],
        "switches": [(name, title, chosen.get(name)) for name, title in SWITCHES.items()],
    }
    return render(request, "browse/records.html", context)


@dataset_page(RESEARCHERS)
def count(request: PageRequest) -> HttpResponse:
    filters = RecordFilters.of(request.GET)
    found = matching(request.dataset, filters.validated_data).count() if filters.is_valid() else 0
    return render(request, "browse/count.html", {"count": found})


@dataset_page(RESEARCHERS)
def record(request: PageRequest, record_id: int) -> HttpResponse:
    stored = get_object_or_404(request.dataset.records, pk=record_id)
    known = details(request.dataset, stored, request.user, request.role)
    permalink = known["provenance"]["permalink"]
    context = {
        "record": known,
        "regions": overlay(
            request.dataset.scheme, {each["attribute"]: each["data"] for each in known["labels"]}
        ),
        "explanation": known["explanation"],
        "excluded_for": wording.exclusion(known["excluded_for"]),
        "labels": [(label, wording.label_phrase(label["data"])) for label in known["labels"]],
        "proposals": [(each, wording.proposal_rows(each)) for each in known["proposals"]],
        "history": [wording.change_in_words(each) for each in known["history"]],
        # An imported file chooses this address, so nothing else becomes a link.
        "post_url": permalink if permalink.startswith("https://www.reddit.com/") else "",
        "may_amend": may_open(
            request.user, request.role, Review.objects.filter(record=stored).first()
        ),
    }
    return render(request, "browse/record.html", context)


def _menus(dataset: Dataset) -> list[tuple[str, str, Any]]:
    sources = dataset.sources.order_by("name").values_list("name", flat=True)
    menus = [
        ("source", "Source", [(name, name) for name in sources]),
        ("status", "Status", list(STATUSES.items())),
        ("attribute", "Attribute", [(each, each.title()) for each in ATTRIBUTES]),
        ("state", "Label state", [(each, each.title()) for each in STATES]),
        ("privacy", "Private or public", list(PRIVACY.items())),
        ("concept", "Concept", [(name, f"{name} ({n:,})") for name, n in concept_counts(dataset)]),
    ]
    return [menu for menu in menus if menu[2]]
