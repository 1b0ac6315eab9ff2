"""Find records by the work that stands in them: whose it is, from when, under which guidelines."""

from collections.abc import Mapping
from typing import Any

from django.db.models import F, Q, QuerySet

from annotations.models import Change, Label, Opinion, Review, Task
from pairveil.core.days import end_of, start_of

FILTERS = ("reviewer", "since", "until", "guidelines")


def by_work(chosen: Mapping[str, Any]) -> Q:
    """For records: one piece of work fits all of `FILTERS` that are chosen."""
    if chosen.keys().isdisjoint(FILTERS):
        return Q()
    reviews = Review.objects.filter(_fits(chosen, "reviewer", "updated_at"))
    opinions = standing_opinions().filter(_fits(chosen, "user", "given_at"))
    found = Q(pk__in=reviews.values("record")) | Q(pk__in=opinions.values("record"))
    if "reviewer" not in chosen:
        return found
    # Someone else saved the record later, and left a label of theirs as it was.
    written = Label.objects.filter(
        written_by=chosen["reviewer"], retired=False, record__review__excluded_for=""
    )
    changes = Change.objects.filter(_fits(chosen, "user", "at"), action__in=Change.REVIEWING)
    return found | Q(pk__in=written.values("record")) & Q(pk__in=changes.values("record"))


def standing_opinions() -> QuerySet[Opinion]:
    """The independent reviews that wait, and those that made today's label by agreeing."""
    stands = ~Q(task__state=Task.State.DONE) | Q(task__settled_at=F("record__review__updated_at"))
    return Opinion.objects.filter(stands, state=Opinion.State.GIVEN)


def _fits(chosen: Mapping[str, Any], who: str, when: str) -> Q:
    wanted = {
        who: chosen.get("reviewer"),
        f"{when}__gte": start_of(chosen["since"]) if "since" in chosen else None,
        f"{when}__lt": end_of(chosen["until"]) if "until" in chosen else None,
        "scheme_version": chosen.get("guidelines"),
    }
    return Q(**{key: value for key, value in wanted.items() if value is not None})
