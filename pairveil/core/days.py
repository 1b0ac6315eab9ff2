"""Days as people type them. A day runs from midnight to midnight in the site's time zone."""

import argparse
import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from django import forms
from django.utils import timezone

from pairveil.core.errors import UserError

_DAYS_AGO = {"today": 0, "yesterday": 1}
_UNMISTAKABLE = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%Y %B %d")
_DAY_FIRST, _MONTH_FIRST = "%d %m %Y", "%m %d %Y"
# A weekday, an ordinal's ending, and the midnight that a spreadsheet appends.
_PADDING = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bof\b|[t ]00:00(:00)?$"
)


def read_day(text: str, field: str = "") -> date:
    """Raises UserError for what is no day, or could be two, as 3/4/2026 could."""
    typed = unicodedata.normalize("NFKC", text[:60]).strip().lower()
    if typed in _DAYS_AGO:
        return timezone.localdate() - timedelta(_DAYS_AGO[typed])
    bare = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", _PADDING.sub("", typed))
    words = " ".join(re.findall(r"\d+|[^\W\d]+", re.sub(r"sept\b", "sep", bare)))
    # Those who write dots put the day first.
    either = (_DAY_FIRST,) if "." in bare else (_DAY_FIRST, _MONTH_FIRST)
    found = set()
    for pattern in (*_UNMISTAKABLE, *either):
        with suppress(ValueError):
            found.add(datetime.strptime(words, pattern).date())
    if len(found) > 1:
        first, second = sorted(found)
        raise UserError(f"“{typed}” could be two days. Write {first} or {second}.", field=field)
    if not found or not 1900 < min(found).year < 3000:
        raise UserError(
            f"“{typed}” is not a day. Write one like 2026-03-31, 31 March 2026 or yesterday, "
            "with its whole year and no time.",
            field=field,
        )
    return found.pop()


def start_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def end_of(day: date) -> datetime:
    """The first moment that is no longer part of it."""
    return start_of(day + timedelta(1))


def day_option(text: str) -> date:
    """An argparse type."""
    try:
        return read_day(text)
    except UserError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")

    def to_python(self, value: object) -> date | None:
        try:
            return read_day(str(value)) if str(value or "").strip() else None
        except UserError as error:
            raise forms.ValidationError(str(error), "invalid") from None
