from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from annotations.browse import wording
from annotations.browse.details import details
from annotations.browse.filters import PRIVACY, STATUSES, RecordFilters
from annotations.browse.summaries import matching_ids, summaries
from annotations.models import Review
from annotations.review.amending import may_open
from annotations.scoring.reading import concept_counts
from curation.access import RESEARCHERS, PageRequest, dataset_page
from curation.models import Dataset
from modeling.vocabulary import ATTRIBUTES, STATES

PAGE_SIZE = 40
SWITCHES = {"inherited": "Inherited", "breaks": "Breaks a rule", "duplicates": "Duplicates"}


@dataset_page(RESEARCHERS)
def records(request: PageRequest) -> HttpResponse:
    dataset, filters = request.dataset, RecordFilters.of(request.GET)
    ids = matching_ids(dataset, filters.validated_data) if filters.is_valid() else []
    page = Paginator(ids, PAGE_SIZE).get_page(request.GET.get("page"))
    chosen = filters.validated_data or filters.initial_data
    context = {
        "page": page,
        "cards": summaries(dataset, list(page)),
        "chosen": chosen,
        "is_filtered": bool(filters.validated_data or filters.errors),
        "problems": filters.errors,
        "menus": [
            (name, title, options, chosen.get(name)) for name, title, options in _menus(dataset)
        ],
        "switches": [(name, title, chosen.get(name)) for name, title in SWITCHES.items()],
    }
    return render(request, "browse/records.html", context)


@dataset_page(RESEARCHERS)
def record(request: PageRequest, record_id: int) -> HttpResponse:
    ours = request.dataset.records
    stored = get_object_or_404(ours.select_related("image", "source"), pk=record_id)
    known = details(request.dataset, stored, request.user, request.role)
    permalink = known["provenance"]["permalink"]
    context = {
        "record": known,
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
