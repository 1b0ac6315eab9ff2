"""The top bar. A link shows only to the roles that its page admits."""

from functools import cache
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import resolve, reverse

MAIN = {
    "Records": "browse:records",
    "Import": "imports:index",
    "Proposals": "proposals:index",
    "Review": "review:screen",
    "Guidelines": "schemes:guidelines",
    "Audits": "audits:index",
    "Releases": "releases:index",
    "Training": "training:index",
    "Statistics": "overview:statistics",
}
# The tabs under one entry. It leads to the first that the role may see.
CAMPAIGN = {
    "Assignments": "assignments:index",
    "Practice": "qualification:index",
    "Review quality": "quality:index",
    "Agreement": "independent:agreement",
    "Disagreements": "independent:disagreements",
    "Work": "ledger:index",
    "Hard cases": "cases:index",
}
MANAGE = {
    "Scheme": "schemes:edit",
    "People": "people:index",
    "Sources": "imports:sources",
    "Flagged records": "review:flags",
    "Duplicates": "imports:duplicates",
    "Scoring": "scoring:index",
    "Erase": "erasure:index",
    "Jobs": "overview:jobs",
    "Access log": "overview:access-log",
    "Settings": "overview:settings",
}


class Link(NamedTuple):
    label: str
    url: str


def navigation(request: HttpRequest) -> dict[str, Any]:
    context: dict[str, Any] = {"theme": request.COOKIES.get("theme", "")}
    if dataset := getattr(request, "dataset", None):
        role = getattr(request, "role", "")
        tabs = _links(tuple(CAMPAIGN.items()), dataset.name, role)
        within = [tab for tab in tabs if request.path.startswith(tab.url)]
        context |= {
            "dataset": dataset,
            "role": role,
            "main_links": _links(tuple(MAIN.items()), dataset.name, role),
            "campaign_tabs": tabs,
            "current_tab": max(within, key=lambda tab: len(tab.url), default=None),
            "manage_links": _links(tuple(MANAGE.items()), dataset.name, role),
        }
    return context


@cache
def _links(pages: tuple[tuple[str, str], ...], dataset: str, role: str) -> list[Link]:
    return [Link(label, url) for label, page in pages if (url := url_for(role, page, dataset))]


def url_for(role: str, page: str, *args: str) -> str:
    """Blank where the page is not for this role."""
    url = reverse(page, args=args)
    return url if role in getattr(resolve(url).func, "roles", ()) else ""
