"""Tags and filters that every template has."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import template
from django.contrib.humanize.templatetags import humanize
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from modeling.schema.labels import heading

register = template.Library()
register.filter(heading)


@register.simple_tag(takes_context=True)
def page(context: template.Context, name: str, *args: Any) -> str:
    """The address of a page in the current dataset: {% page "audits:detail" audit.name %}."""
    return reverse(name, args=[context["dataset"].name, *args])


@register.filter
def percent(fraction: float | None, places: int = 0) -> str:
    return "–" if fraction is None or fraction == "" else f"{fraction:z.{places}%}"


@register.filter
def lookup(mapping: Mapping[Any, Any], key: Any) -> Any:
    return mapping.get(key)


@register.filter
def naturaltime(moment: datetime | None) -> str:
    """Django's "3 minutes ago", in an element that site.js keeps up to date."""
    if not moment:
        return ""
    age = round((timezone.now() - moment).total_seconds())
    element = '<time datetime="{}" data-age="{}">{}</time>'
    return format_html(element, moment.isoformat(), age, humanize.naturaltime(moment))
