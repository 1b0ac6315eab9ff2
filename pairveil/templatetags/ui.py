"""Tags and filters that every template has."""

from collections.abc import Mapping
from typing import Any

from django import template
from django.urls import reverse

register = template.Library()


@register.simple_tag(takes_context=True)
def page(context: template.Context, name: str, *args: Any) -> str:
    """The address of a page in the current dataset: {% page "audits:detail" audit.name %}."""
    return reverse(name, args=[context["dataset"].name, *args])


@register.filter
def percent(fraction: float | None, places: int = 0) -> str:
    return "–" if fraction is None or fraction == "" else f"{fraction:.{places}%}"


@register.filter
def lookup(mapping: Mapping[Any, Any], key: Any) -> Any:
    return mapping.get(key)
