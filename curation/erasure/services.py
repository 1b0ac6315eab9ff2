"""Erase records from the database and from every file that the site keeps."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db import transaction

from curation import hooks, identity
from curation.erasure import database
from curation.erasure.deleting import bury, delete_batch
from curation.erasure.selection import Selection, batches
from curation.images.duplicates import link_duplicates
from curation.images.files import delete_files
from curation.importing.turns import take_turn
from curation.models import Dataset, Image, OwedErasure
from pairveil.accounts.access_log import log_access
from pairveil.accounts.models import User
from pairveil.jobs import runner
from pairveil.jobs.attempt import Attempt, Reschedule
from pairveil.jobs.registry import job
from pairveil.jobs.services import enqueue

FINISH = "erasure.finish"
INCOMPLETE = (
    "Something else is still reading the database, so its log holds erased text for now. "
    "The server, or the next erasure, finishes the work."
)


class Outcome(NamedTuple):
    erased: int
    # False while a job has yet to clear the last traces.
    complete: bool


def erase_records(
    dataset: Dataset, record_ids: Iterable[int], by: User | None = None, cause: str = ""
) -> Outcome:
    return erase(dataset, Selection(record_ids=list(record_ids)), by, cause)


def erase(dataset: Dataset, selection: Selection, by: User | None, cause: str = "") -> Outcome:
    """Once the first transaction commits, the erasure is owed: a job completes it after a crash."""
    with transaction.atomic():
        take_turn(dataset)
        bury(dataset, _digests(dataset, selection))
        record_ids = selection.all_record_ids(dataset)
        if record_ids:
            OwedErasure.objects.create(dataset=dataset, record_ids=record_ids)
            log_access(by, dataset.pk, "erased", _summary(len(record_ids), selection, cause))
            backstop = enqueue(FINISH, {}, title="Erase records", dataset_id=dataset.pk, user=by)
    complete = finish(dataset)
    if record_ids and complete:
        runner.run_job(backstop.pk)
    return Outcome(len(record_ids), complete)


def note_preview(dataset: Dataset, selection: Selection, by: User) -> None:
    """A preview tells whether someone is in the dataset, so it leaves a trace."""
    if selection.author_hashes:
        log_access(by, dataset.pk, "previewed an erasure", "by author")


def finish(dataset: Dataset) -> bool:
    """Do all that the dataset's erasures still owe. Each step is safe to repeat."""
    with database.one_at_a_time(dataset):
        debts = list(dataset.owed_erasures.order_by("pk"))
        if not debts:
            return True
        for owed in debts:
            while owed.record_ids or owed.images:
                delete_batch(dataset, owed)
                _delete_image_files(dataset, owed)
        link_duplicates(dataset)
        for scrub in hooks.scrubbers:
            scrub(dataset)
        if not database.purge_deleted_rows():
            return False
        OwedErasure.objects.filter(pk__in=[owed.pk for owed in debts]).delete()
    return True


@job(FINISH, max_failures=20)
def finish_owed(attempt: Attempt) -> dict[str, Any]:
    if not finish(Dataset.objects.get(pk=attempt.dataset_id)):
        raise Reschedule(30, "Waiting for a reader of the database to finish")
    return {}


def _delete_image_files(dataset: Dataset, owed: OwedErasure) -> None:
    # Another record may have brought the same image in since.
    again = dataset.images.filter(sha256__in=[each["sha256"] for each in owed.images])
    in_use = set(again.values_list("sha256", flat=True))
    for each in owed.images:
        if each["sha256"] not in in_use:
            delete_files(Image(dataset=dataset, **each))
    owed.images = []
    owed.save(update_fields=["images"])


def _digests(dataset: Dataset, selection: Selection) -> Iterable[str]:
    yield from map(identity.author_tombstone, selection.author_hashes)
    for batch in batches(selection.image_hashes):
        for hashes in dataset.images.filter(sha256__in=batch).values_list(
            "sha256", "stored_sha256"
        ):
            yield from map(identity.image_tombstone, hashes)


def _summary(count: int, selection: Selection, cause: str) -> str:
    ways = {
        "by id": selection.record_ids,
        "by author": selection.author_hashes,
        "by image": selection.image_hashes,
    }
    cause = cause or " and ".join(way for way, values in ways.items() if values)
    return f"{count:,} record{'' if count == 1 else 's'}, {cause}"
