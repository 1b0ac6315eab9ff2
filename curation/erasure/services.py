"""Erase records from the database and from every file that the site keeps."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.db import Error as DatabaseError
from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from curation import hooks, identity
from curation.erasure import database
from curation.erasure.deleting import add_tombstones, delete_owed_records
from curation.erasure.selection import Selection, batches
from curation.images import strays
from curation.importing.upload_files import clear_uploads
from curation.models import Dataset, OwedErasure
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, Unavailable
from pairveil.core.jobs import runner
from pairveil.core.jobs.attempt import Attempt, Reschedule
from pairveil.core.jobs.models import Job
from pairveil.core.jobs.registry import job
from pairveil.core.jobs.services import enqueue

logger = logging.getLogger(__name__)
FINISH = "erasure.finish"
RETRY_SECONDS = 30


class Erased(NamedTuple):
    erased: int
    # False while a job has yet to clear the last traces.
    complete: bool


def erase_records(
    dataset: Dataset, record_ids: Iterable[int], by: User | None = None, cause: str = ""
) -> Erased:
    return erase(dataset, Selection(record_ids=list(record_ids)), by, cause)


def erase(dataset: Dataset, selection: Selection, by: User | None, cause: str = "") -> Erased:
    """Once the first transaction commits, the erasure is owed: a job completes it after a crash."""
    with transaction.atomic():
        dataset.lock()
        digests, record_ids = list(_digests(dataset, selection)), selection.all_record_ids(dataset)
        add_tombstones(dataset, digests)
        finishing_job = None
        # An author without a record may yet be in an upload, or in what a killed import stored.
        if record_ids or digests:
            OwedErasure.objects.create(dataset=dataset, record_ids=record_ids)
            clear_uploads(dataset)
            finishing_job = _enqueue_finish(dataset, by)
        if record_ids:
            log_access(by, dataset.pk, "erased", _summary(len(record_ids), selection, cause))
    complete = finish(dataset)
    if finishing_job and complete:
        runner.run_job(finishing_job.pk)
    return Erased(len(record_ids), complete)


def note_preview(dataset: Dataset, selection: Selection, by: User) -> None:
    """A preview tells whether someone is in the dataset, so it leaves a trace."""
    if selection.author_hashes:
        log_access(by, dataset.pk, "previewed an erasure", "by author")


def finish(dataset: Dataset) -> bool:
    """Try all that the dataset's erasures still owe, and say whether that completed them."""
    with database.one_at_a_time(dataset):
        owed_ids = list(dataset.owed_erasures.values_list("pk", flat=True))
        if not owed_ids:
            return True
        owed = OwedErasure.objects.filter(pk__in=owed_ids)
        steps: list[Callable[[Dataset], object]] = [
            *(delete_owed_records, strays.sweep, *hooks.after_erase),
            lambda _: database.purge_deleted_rows(),
        ]
        # Each step is safe to repeat, and one that fails does not keep the others from their work.
        obstacles = [obstacle for step in steps if (obstacle := _obstacle_to(step, dataset))]
        if not obstacles:
            return not _obstacle_to(lambda _: owed.delete(), dataset)
        with suppress(DatabaseError):
            owed.update(obstacle=obstacles[0][:300])
    return False


def notice(dataset: Dataset) -> str:
    """What to tell people while an erasure is owed. Blank when none is."""
    obstacles = list(dataset.owed_erasures.values_list("obstacle", flat=True))
    if not obstacles:
        return ""
    cause = f" The last try failed: {max(obstacles)}" if any(obstacles) else ""
    return (
        f"An erasure is not complete, so what was erased may still be stored.{cause} The server "
        "or a worker keeps trying, and no backup is made until it is done."
    )


def before_download(dataset: Dataset, catch_up: Callable[[], object]) -> None:
    """Delete the records that erasures still owe, and have `catch_up` take them out of a file."""
    try:
        delete_owed_records(dataset)
        catch_up()
    except (OSError, OperationalError) as error:
        raise Conflict(
            f"An erasure is not complete, so this is held back. {_cause(error)}", code="erasing"
        ) from None


@job(FINISH)
def finish_owed(attempt: Attempt) -> None:
    dataset = Dataset.objects.get(pk=attempt.dataset_id)
    if not finish(dataset):
        owed = dataset.owed_erasures.exclude(obstacle="").first()
        raise Reschedule(RETRY_SECONDS, owed.obstacle if owed else "Trying again")


def _unattended() -> QuerySet[Dataset]:
    active = Job.objects.filter(kind=FINISH, state__in=Job.ACTIVE).values("dataset_id")
    return Dataset.objects.exclude(owed_erasures=None).exclude(pk__in=active)


@job("resume erasures", every=timedelta(seconds=15), when=lambda: _unattended().exists())
def resume(attempt: Attempt) -> None:
    """An erasure stays owed when its job has failed or was cancelled."""
    for dataset in _unattended():
        _enqueue_finish(dataset, None)


def _enqueue_finish(dataset: Dataset, by: User | None) -> Job:
    return enqueue(FINISH, {}, title="Erase records", dataset_id=dataset.pk, user=by)


def _obstacle_to(step: Callable[[Dataset], object], dataset: Dataset) -> str:
    try:
        step(dataset)
    except (OSError, OperationalError, Unavailable, Conflict) as error:
        return _cause(error)
    except Exception as error:
        logger.exception("An erasure in dataset %s failed", dataset.pk)
        # Its message may quote a record.
        return f"It stopped with {type(error).__name__}. The log shows where."
    return ""


def _cause(error: Exception) -> str:
    text = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0]
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."


def _digests(dataset: Dataset, selection: Selection) -> Iterable[str]:
    yield from map(identity.author_tombstone, selection.author_hashes)
    yield from selection.post_tombstones
    for batch in batches(selection.image_hashes):
        for image in dataset.images.filter(sha256__in=batch):
            yield from map(identity.image_tombstone, (image.sha256, image.stored_sha256))


def _summary(count: int, selection: Selection, cause: str) -> str:
    ways = {
        "by id": selection.record_ids,
        "by author": selection.author_hashes,
        "by image": selection.image_hashes,
    }
    cause = cause or " and ".join(way for way, values in ways.items() if values)
    return f"{count:,} record{pluralize(count)}, {cause}"
