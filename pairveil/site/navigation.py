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
    "Audits": "audits:index",
    "Releases": "releases:index",
    "Training": "training:index",
    "Statistics": "overview:statistics",
}
MANAGE = {
    "People": "people:index",
    "Sources": "imports:sources",
    "Flagged records": "review:flags",
    "Review quality": "quality:index",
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
        context |= {
            "dataset": dataset,
            "role": role,
            "main_links": _links(tuple(MAIN.items()), dataset.name, role),
            "manage_links": _links(tuple(MANAGE.items()), dataset.name, role),
        }
    return context


@cache
def _links(pages: tuple[tuple[str, str], ...], dataset: str, role: str) -> list[Link]:
    links = [Link(label, reverse(name, args=[dataset])) for label, name in pages]
    return [link for link in links if role in getattr(resolve(link.url).func, "roles", ())]
