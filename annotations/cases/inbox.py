"""Tell people of replies, and of their work that was sent back."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet

from annotations.browse.work import standing_opinions
from annotations.cases.blindness import hidden_from
from annotations.models import Notice
from curation.models import Dataset, Record
from pairveil.core.accounts.models import User


def tell(record: Record, people: Iterable[int | None], **fields: Any) -> None:
    Notice.objects.bulk_create(
        Notice(dataset_id=record.dataset_id, record=record, user_id=person, **fields)
        for person in set(people)
        if person
    )


def sent_back(record: Record, writer: int | None, reason: str) -> None:
    """Those whose independent reviews agreed with the writer's are told too."""
    agreed = standing_opinions().filter(record=record).values_list("user", flat=True)
    tell(record, [writer, *agreed], kind=Notice.Kind.SENT_BACK, text=reason)


def notices(dataset: Dataset, user: User) -> QuerySet[Notice]:
    """The newest first. One that would break the person's blindness waits until it would not.

    A recall's reason is no secret: whoever gets the record next is shown it too.
    """
    shown = Q(kind=Notice.Kind.RECALLED) | ~hidden_from(dataset, user)
    mine = Notice.objects.filter(shown, dataset=dataset, user=user)
    return mine.select_related("record__source", "sender").order_by("-pk")


def unread(dataset: Dataset, user: User) -> int:
    """Mostly there is none, which one look at an index tells."""
    if not Notice.objects.filter(dataset=dataset, user=user, read=False).exists():
        return 0
    return notices(dataset, user).filter(read=False).count()


def mark_read(rows: QuerySet[Notice]) -> None:
    Notice.objects.filter(pk__in=rows.filter(read=False).values("pk")).update(read=True)
