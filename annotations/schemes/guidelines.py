"""Show the guidelines, and each person what has changed since they last looked."""

from difflib import unified_diff
from typing import NamedTuple

from django.db.models import Q
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from annotations.models import SchemeReading, SchemeVersion
from annotations.schemes import versions
from curation.models import Dataset
from pairveil.core.accounts.models import User

# Raw HTML stays text, and the library refuses script addresses. An image becomes a link to it.
_MARKDOWN = MarkdownIt("js-default").disable("image")
# The page or dialog around the text has headings of its own.
_TOP_HEADING = 3
# Matching many more lines can take minutes, so a longer text is shown as replaced whole.
_MATCHED_LINES = 1000


class Line(NamedTuple):
    """Of a diff. `sign` is "+", "-", " " or, between passages, "@"."""

    sign: str
    text: str


class News(NamedTuple):
    versions: list[SchemeVersion]
    diff: list[Line]


def as_html(markdown: str) -> SafeString:
    tokens = _MARKDOWN.parse(markdown)
    levels = sorted({token.tag for token in tokens if token.type == "heading_open"})
    for token in tokens:
        if token.tag in levels:
            token.tag = f"h{min(6, _TOP_HEADING + levels.index(token.tag))}"
        # A column's alignment is an inline style, which the pages' policy forbids.
        token.attrs.pop("style", None)
    return mark_safe(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def diff(old: str, new: str) -> list[Line]:
    before, after = (list(filter(str.strip, text.splitlines())) for text in (old, new))
    if before != after and max(len(before), len(after)) > _MATCHED_LINES:
        return [Line("-", "\n".join(before)), Line("+", "\n".join(after))]
    lines = list(unified_diff(before, after, n=1))
    # The first three name the files and the first passage.
    return [Line(line[0], "…" if line[0] == "@" else line[1:]) for line in lines[3:]]


def news_for(dataset: Dataset, user: User) -> News | None:
    """Nothing is news that happened before the person had an account."""
    if dataset.scheme_version == 1:
        return None
    reading = SchemeReading.objects.filter(dataset=dataset, user=user).first()
    unseen = Q(number__gt=reading.number) if reading else Q(number__gt=1, at__gt=user.date_joined)
    found = list(versions.stored(dataset).filter(unseen).select_related("user"))
    if not found:
        return None
    before = versions.scheme_at(dataset, found[0].number - 1)
    return News(found, diff(before.guidelines, dataset.scheme.guidelines))


def mark_read(dataset: Dataset, user: User) -> None:
    number = dataset.scheme_version
    reading, _ = SchemeReading.objects.get_or_create(
        dataset=dataset, user=user, defaults={"number": number}
    )
    SchemeReading.objects.filter(pk=reading.pk, number__lt=number).update(number=number)
