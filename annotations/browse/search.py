"""Find records by their words. Whatever changes a record's text or labels must call `index`."""

import re
import unicodedata
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from django.db.models import Q

from annotations.models import SearchText
from annotations.rules import fold
from curation.models import Record
from modeling.schema.labels import Label

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORDS = re.compile(r'"([^"]+)"|([^\s"]+)')
# The "subreddit" of a post on someone's own profile is their name.
_PROFILE = re.compile(r"/?(r/)?u(_|/|ser/)", re.IGNORECASE)
_TEXTS = ("external_id", "caption", "body", "question")


def holding(query: str) -> Q:
    """The records that have every word, and every "quoted phrase", of the query."""
    words = {phrase or word for phrase, word in _WORDS.findall(_folded(query))}
    return Q(*(("search_text__text__contains", word) for word in words))


def index(record_ids: Iterable[int]) -> None:
    columns = ("pk", "labels__value", "labels__retired", "subreddit", "comments", *_TEXTS)
    rows = Record.objects.filter(pk__in=record_ids).values_list(*columns, "review__question")
    _store(_texts(rows))


def index_review(record: Record, question: str, labels: Iterable[Label]) -> None:
    """The same for a review that has just been stored, without reading it again."""
    texts = (record.subreddit, record.comments, *attrgetter(*_TEXTS)(record), question)
    _store(_texts((record.pk, label.get("value"), False, *texts) for label in labels))


def _store(texts: dict[int, str]) -> None:
    SearchText.objects.bulk_create(
        (SearchText(record_id=pk, text=text) for pk, text in texts.items()),
        update_conflicts=True,
        update_fields=["text"],
        unique_fields=["record"],
    )


def _texts(rows: Iterable[Any]) -> dict[int, str]:
    """Each text has a line of its own, so that no phrase is found across two of them."""
    lines: dict[int, list[str | None]] = {}
    for pk, label, retired, subreddit, comments, *texts in rows:
        place = f"/r/{subreddit}" if subreddit and not _PROFILE.match(subreddit) else ""
        lines.setdefault(pk, [*texts, *comments, place]).append(None if retired else label)
    return {
        pk: "\n".join(_folded(line) for line in dict.fromkeys(found) if line)
        for pk, found in lines.items()
    }


def _folded(text: str) -> str:
    """Without accents. Composed again, so that part of a Korean syllable does not match it."""
    return unicodedata.normalize("NFC", _ACCENTS.sub("", fold(text)))
