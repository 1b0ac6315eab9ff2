"""The records that an admin has chosen for practice."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotations import labelling
from annotations.models import Claim, Example, Label, PracticeRecord, Review, Task
from curation.models import Dataset, Record
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError

MAX_EXPLANATION = 4000
ANSWERED = (Claim.Outcome.SUBMITTED, Claim.Outcome.EXCLUDED)


def marked(dataset: Dataset) -> QuerySet[PracticeRecord]:
    return PracticeRecord.objects.filter(record__dataset=dataset).order_by("pk")


def in_use(dataset: Dataset) -> QuerySet[PracticeRecord]:
    """The others are paused: their labels are in doubt, on show, or not those explained."""
    return marked(dataset).filter(
        Exists(_settled().filter(pk=OuterRef("pk"))),
        ~Exists(Example.objects.filter(pk=OuterRef("pk"))),
        record__review__updated_at=F("settled_at"),
    )


def listed(dataset: Dataset) -> QuerySet[PracticeRecord]:
    paused = ~Exists(in_use(dataset).filter(pk=OuterRef("pk")))
    return marked(dataset).select_related("record").annotate(paused=paused)


def _settled() -> QuerySet[Review]:
    failed = Label.objects.filter(record=OuterRef("pk"), awaits_correction=True, retired=False)
    return Review.objects.filter(~Exists(failed), excluded_for="", unassessed=[])


def answers(dataset_id: int) -> QuerySet[Claim]:
    """Each showed someone its record's labels, in whichever attempt, and marked still or not."""
    return Claim.objects.filter(dataset=dataset_id, kind=Claim.Kind.PRACTICE, outcome__in=ANSWERED)


def shown_to(dataset_id: int, user: User) -> QuerySet[Any]:
    """The ids of the records that this person can no longer judge blind."""
    return answers(dataset_id).filter(user=user).values("record")


def not_shown_to(dataset: Dataset, user: User) -> Q:
    """For tasks: it is not the fresh review of a record whose labels practice has shown them."""
    if dataset.uses_practice is None:
        return Q()
    return ~Q(kind=Task.Kind.FIRST, record__in=shown_to(dataset.pk, user))


@transaction.atomic
def mark(record: Record, explanation: str, admin: User) -> None:
    """Also to reword the explanation, and to put a paused record back in use."""
    dataset = record.dataset
    labelling.lock(record)
    if (review := _settled().filter(pk=record.pk).first()) is None:
        raise UserError(
            "Practice needs a settled record: reviewed for every attribute, not excluded, and "
            "with no label that awaits correction."
        )
    if hasattr(record, "example"):
        raise UserError("This record is an example in the guidelines, which show its answer.")
    fields = {"explanation": explanation, "settled_at": review.updated_at}
    PracticeRecord.objects.update_or_create(record=record, defaults=fields)
    log_access(admin, dataset.pk, "marked for practice", f"record {record.pk}")


def unmark(record: Record, admin: User) -> None:
    if PracticeRecord.objects.filter(record=record).delete()[0]:
        log_access(admin, record.dataset_id, "took out of practice", f"record {record.pk}")
