"""Narrow a dataset's records. There is no filter by author, and there must never be one."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, Self

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast
from rest_framework import serializers

from annotations.browse import search
from annotations.browse.wording import metadata_text
from annotations.browse.work import by_work
from annotations.models import Change, Claim, Label, Review, Task
from annotations.rules import fold
from annotations.scoring.queries import with_concept
from annotations.votes import majorities
from curation.access import LABELLERS
from curation.models import Dataset, Record
from modeling.schema.kinds.number import Number
from modeling.schema.labels import CONCRETE, EMPTY, STATES, UNCERTAIN
from pairveil.core.accounts.models import User
from pairveil.core.api import Pages
from pairveil.core.days import read_day
from pairveil.core.errors import UserError

STATUSES = {
    "unreviewed": "Unreviewed",
    "flagged": "Flagged",
    "reviewed": "Reviewed",
    "sent_back": "Sent back",
    "recalled": "Recalled",
    "excluded": "Excluded",
}
PRIVACY = {"private": "Private", "public": "Public", "none": "Not labelled"}
UNASSESSED = "unassessed"


def _choice(choices: Any, help_text: str = "") -> serializers.ChoiceField:
    return serializers.ChoiceField(list(choices), required=False, help_text=help_text)


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(required=False, max_length=255, help_text=help_text)


def _switch(help_text: str) -> serializers.BooleanField:
    return serializers.BooleanField(required=False, help_text=help_text)


class _Day(serializers.DateField):
    def to_internal_value(self, value: Any) -> date:
        try:
            return read_day(str(value))
        except UserError as error:
            raise serializers.ValidationError(str(error)) from None


def reviewers(dataset: Dataset) -> QuerySet[User]:
    """Also those who have left, and whose work is still here."""
    labellers = dataset.memberships.filter(role__in=LABELLERS).values("user")
    changes = Change.objects.filter(record__dataset=dataset, user=OuterRef("pk"))
    claims = Claim.objects.filter(dataset=dataset, user=OuterRef("pk"))
    return User.objects.filter(Q(pk__in=labellers) | Exists(claims) | Exists(changes))


class RecordFilters(serializers.Serializer[Any]):
    q = _text('Words, or "a phrase", in the id, text, question or label values. All must be there.')
    source = _text("A source's name.")  # type: ignore[assignment]
    source_id = _text("An exact source id.")
    status = _choice(STATUSES)
    attribute = _text("With `value`, `state`, `inherited` and `breaks`: one label.")
    value = _text("With `attribute`: a class, a band, or a whole value.")
    state = _choice((*STATES, UNASSESSED))
    inherited = _switch("The label was imported as already reviewed.")
    breaks = _switch("The label is inherited, and visibly breaks a rule.")
    privacy = _choice(PRIVACY, "The private/public label.")
    duplicates = _switch("The image has a near-duplicate, or another record has it too.")
    concept = _text("A concept that PrivLEX detected in the image.")
    metadata = _text("`KEY=VALUE`, or `KEY` for any value, in the record's own metadata.")
    reviewer = _text("Someone whose review, or a label of whose, stands in the record.")
    since = _Day(required=False, help_text="The first day of that work.")
    until = _Day(required=False, help_text="Its last day.")
    guidelines = serializers.IntegerField(
        required=False, help_text="The version of the scheme and guidelines that it followed."
    )

    def validate_reviewer(self, name: str) -> User:
        people = reviewers(self.context["dataset"]).order_by("username")
        if found := people.filter(username__iexact=User.normalize_username(name)).first():
            return found
        names = ", ".join(people.values_list("username", flat=True))
        raise serializers.ValidationError(f"Choose from: {names}.", "invalid_choice")

    def validate_guidelines(self, number: int) -> int:
        newest = self.context["dataset"].scheme_version
        if not 1 <= number <= newest:
            raise serializers.ValidationError(f"Choose a version from 1 to {newest}.")
        return number

    def validate_attribute(self, name: str) -> str:
        if name not in (scheme := self.context["dataset"].scheme):
            raise serializers.ValidationError(
                f"Choose from: {', '.join(scheme)}.", "invalid_choice"
            )
        return name

    def validate(self, chosen: dict[str, Any]) -> dict[str, Any]:
        if "value" in chosen and "attribute" not in chosen:
            raise serializers.ValidationError({"value": "Choose its attribute too."})
        if chosen.get("since", date.min) > chosen.get("until", date.max):
            raise serializers.ValidationError({"until": "The last day lies before the first."})
        return chosen

    @classmethod
    def of(cls, query: Mapping[str, Any], dataset: Dataset) -> Self:
        """A form sends the fields that were left alone as blanks."""
        given = {name: query[name] for name in query if query[name].strip()}
        return cls(data=given, context={"dataset": dataset})


class PagedRecordFilters(RecordFilters):
    page = serializers.IntegerField(min_value=1, max_value=10**9, default=1)
    page_size = serializers.IntegerField(
        min_value=1, max_value=Pages.max_page_size, default=Pages.page_size
    )


def matching(dataset: Dataset, chosen: Mapping[str, Any]) -> QuerySet[Record]:
    records = Record.objects.filter(dataset=dataset).filter(
        _by_label(dataset, chosen), by_work(chosen)
    )
    for name, condition in _CONDITIONS.items():
        if name in chosen:
            records = records.filter(condition(dataset, chosen[name]))
    if "concept" in chosen:
        records = with_concept(records, chosen["concept"])
    return records.order_by("pk")


def _having(rows: QuerySet[Any]) -> Q:
    """A subquery that runs once. The faster form when few records match."""
    return Q(pk__in=rows.values("record_id"))


def _each_having(rows: QuerySet[Any]) -> Q:
    """A subquery for each record, until the page is full. The faster form when many match."""
    return Q(Exists(rows.filter(record=OuterRef("pk"))))


def _by_label(dataset: Dataset, chosen: Mapping[str, Any]) -> Q:
    wanted = {name: chosen[name] for name in ("attribute", "state", "inherited") if name in chosen}
    if not wanted and "breaks" not in chosen:
        return Q()
    if wanted.get("state") == UNASSESSED:
        return Q(review__excluded_for="") & _is_unassessed(wanted.get("attribute"))
    is_empty = wanted.get("state") == EMPTY
    if is_empty:
        del wanted["state"]
    labels = Label.objects.filter(retired=False, **wanted)
    if "value" in chosen:
        labels = labels.filter(_of_class(dataset, chosen["attribute"], chosen["value"]))
    if "breaks" in chosen:
        labels = labels.exclude(breaks=[]) if chosen["breaks"] else labels.filter(breaks=[])
    if is_empty:
        assessed = Q(review__excluded_for="") & ~_is_unassessed(wanted.get("attribute"))
        return assessed & ~_each_having(labels)
    is_rare = chosen.get("breaks") or wanted.get("state") == UNCERTAIN
    return _having(labels) if is_rare else _each_having(labels)


def _is_unassessed(name: str | None) -> Q:
    """As text, since SQLite cannot search a JSON list. A name has nothing that JSON escapes."""
    reviews = Review.objects.annotate(names=Cast("unassessed", TextField()))
    return _having(reviews.filter(names__contains=f'"{name}"' if name else '"'))


def _of_class(dataset: Dataset, name: str, wanted: str) -> Q:
    labels = Label.objects.filter(record__dataset=dataset, attribute=name)
    values = labels.values_list("value", flat=True).distinct()
    attribute, wanted = dataset.scheme[name], fold(wanted)
    band = attribute.band if isinstance(attribute, Number) else str
    return Q(state=CONCRETE, value__in=[v for v in values if wanted in (fold(v), fold(band(v)))])


def _by_metadata(dataset: Dataset, query: str) -> Q:
    """Compared here: the two databases differ on numbers, and on keys such as "0" or "a.b"."""
    key, has_value, wanted = (part.strip() for part in query.partition("="))
    rows = dataset.records.exclude(metadata={}).values_list("pk", "metadata").iterator()
    wanted = fold(wanted)
    found = [
        pk for pk, each in rows if key in each and (not has_value or wanted in _forms(each[key]))
    ]
    # Written out, as SQLite limits the number of parameters.
    return Q(pk__in=RawSQL(",".join(f"{pk:d}" for pk in found) or "0", ()))


def _forms(value: Any) -> set[str]:
    """A list is found by any of its items, and 3.0 by 3."""
    items = [value, *value] if isinstance(value, list) else [value]
    whole = (int(each) for each in items if type(each) is float and each.is_integer())
    return {fold(metadata_text(each)) for each in (*items, *whole)}


def _by_status(dataset: Dataset, status: str) -> Q:
    waiting = Task.objects.filter(dataset=dataset)
    return {
        "unreviewed": Q(review=None),
        "flagged": _having(waiting.filter(state=Task.State.FLAGGED)),
        "reviewed": Q(review__excluded_for=""),
        "sent_back": _having(Label.objects.filter(awaits_correction=True, retired=False)),
        "recalled": Q(review=None) & _having(Change.objects.filter(action=Change.Action.RECALLED)),
        "excluded": _having(Review.objects.exclude(excluded_for="")),
    }[status]


def _by_privacy(dataset: Dataset, privacy: str) -> Q:
    private, public = (_having(majorities().filter(is_private=each)) for each in (True, False))
    return {
        "private": private | Q(private=True) & ~public,
        "public": public | Q(private=False) & ~private,
        "none": Q(private=None) & ~private & ~public,
    }[privacy]


def _by_duplicates(dataset: Dataset, wanted: bool) -> Q:
    uses = Record.objects.values("image_id").annotate(records=Count("pk"))
    shared = Q(image_id__in=uses.filter(records__gt=1).values("image_id"))
    alike = Q(image_id__in=dataset.images.filter(duplicate_group__gt=""))
    return shared | alike if wanted else ~(shared | alike)


_CONDITIONS: dict[str, Callable[[Dataset, Any], Q]] = {
    "source": lambda dataset, name: Q(source__in=dataset.sources.filter(name__iexact=name)),
    "source_id": lambda dataset, value: Q(source__in=dataset.sources.all(), external_id=value),
    "status": _by_status,
    "privacy": _by_privacy,
    "duplicates": _by_duplicates,
    "metadata": _by_metadata,
    "q": lambda dataset, query: search.holding(query),
}
