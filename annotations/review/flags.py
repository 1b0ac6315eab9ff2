"""Records that a reviewer passed to an admin."""

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.shortcuts import get_object_or_404

from annotations import labelling
from annotations.models import Change, Review, Task
from curation.models import Dataset
from pairveil.accounts.models import User
from pairveil.errors import Conflict


def flagged(dataset: Dataset) -> QuerySet[Task]:
    """Each task comes with `reason`, `flagged_by` and `flagged_at`."""
    flags = Change.objects.filter(record=OuterRef("record"), action=Change.Action.FLAGGED)
    newest = flags.order_by("-pk")[:1]
    return (
        Task.objects.filter(dataset=dataset, state=Task.State.FLAGGED)
        .select_related("record__image", "source")
        .annotate(
            reason=Subquery(newest.values("reason")),
            flagged_by=Subquery(newest.values("user__username")),
            flagged_at=Subquery(newest.values("at")),
        )
        .order_by("flagged_at", "pk")
    )


@transaction.atomic
def resolve(dataset: Dataset, admin: User, flag_id: int, note: str, exclude_for: str = "") -> None:
    """Exclude the record, or else answer the flag and put the record back where it was."""
    task = get_object_or_404(Task.objects.select_related("record"), dataset=dataset, pk=flag_id)
    record = task.record
    labelling.lock(record)
    is_settled = (
        Review.objects.filter(record=record).exists()
        and not record.labels.filter(awaits_correction=True).exists()
    )
    state = Task.State.DONE if is_settled else Task.State.OPEN
    still_flagged = Task.objects.filter(pk=task.pk, state=Task.State.FLAGGED)
    if not still_flagged.update(state=state, note=note):
        raise Conflict("This flag has already been resolved.")
    Change.objects.create(record=record, user=admin, action=Change.Action.ANSWERED, reason=note)
    if exclude_for:
        labelling.exclude(record, admin, exclude_for)
