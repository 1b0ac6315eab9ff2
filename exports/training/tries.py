"""Try a run's filter on a photograph, which is kept no longer than it takes.

The photograph and the questions reach the worker through the file store, and the result returns
that way. No row holds any of them, so no backup does.
"""

import base64
import json
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q, QuerySet
from django.utils import timezone

from curation.images.preparing import check_size, prepare
from exports.models import TrainingRun
from exports.training import files
from modeling.defences import ATTACKER_SUFFIX, IDENTITY, title
from modeling.edge.questions import checked_questions
from modeling.errors import ModelingError
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, UserError
from pairveil.core.jobs.attempt import Attempt
from pairveil.core.jobs.models import Job
from pairveil.core.jobs.registry import job
from pairveil.core.jobs.services import enqueue
from pairveil.core.launcher import work_folders
from pairveil.core.launcher.machine import free_device, require_ml_extra
from pairveil.core.launcher.process import run_modeling
from pairveil.core.storage import stored_files

TRY_JOB, FOLDER = "training.try", "tries/"
PHOTO, QUESTIONS, RESULT = "photo", "questions.json", "result.json"
LONGEST_KEPT = timedelta(minutes=15)
MOST_WAITING = 3
FILTER_FILE = re.compile(r"(seed-\d+-)(\w+)\.safetensors")


def filters_of(run: TrainingRun) -> dict[str, str]:
    """The title of each method that has a filter, those that were asked for first."""
    found = _prefixes(run)
    return {
        each: title(each) for each in (*run.options.get("methods", ()), *found) if each in found
    }


def start_try(
    run: TrainingRun, method: str, photo: UploadedFile, questions: Sequence[str], user: User
) -> Job:
    if method not in (known := filters_of(run)):
        raise UserError(f"The run’s filters are: {', '.join(known) or 'none'}.", field="method")
    try:
        asked = checked_questions(list(questions))
    except ModelingError as error:
        raise UserError(str(error), field="questions") from None
    if tries_of(user).filter(state__in=Job.ACTIVE).count() >= MOST_WAITING:
        raise Conflict(f"You have {MOST_WAITING} photographs waiting. Wait for one, or cancel it.")
    try:
        check_size(photo.size or 0)
        content = prepare(photo.read()).content
    except UserError as error:
        raise UserError(str(error), field="photo") from None
    stored = f"{FOLDER}{secrets.token_hex(16)}-"
    default_storage.save(stored + PHOTO, ContentFile(content))
    default_storage.save(stored + QUESTIONS, ContentFile(json.dumps(asked).encode()))
    return enqueue(
        TRY_JOB,
        {"run": run.pk, "method": method, "files": stored},
        title=f"A photograph through {run}",
        dataset_id=run.release.dataset_id,
        user=user,
        link=run.get_absolute_url(),
    )


def tries_of(user: User) -> QuerySet[Job]:
    """Nobody else may see one, not even an admin."""
    return Job.objects.filter(kind=TRY_JOB, created_by=user)


def take_result(tried: Job) -> dict[str, Any] | None:
    """Once, after its job has ended. `picture` is a data URI."""
    if tried.is_active:
        return None
    try:
        return dict(json.loads(_read(tried.args["files"] + RESULT)))
    except FileNotFoundError:
        return None
    finally:
        _delete(tried.args["files"], PHOTO, QUESTIONS, RESULT)


@job(TRY_JOB, queue="gpu", max_failures=2)
def run_try(attempt: Attempt) -> None:
    stored = attempt.args["files"]
    try:
        require_ml_extra()
        with free_device() as device, work_folders.work_folder(attempt) as folder:
            inputs = folder / work_folders.INPUTS
            arguments = ["try", *_fetch(attempt, inputs), f"--picture={inputs / 'both.jpg'}"]
            result = run_modeling(attempt, inputs, [*arguments, f"--device={device}"])
            picture = base64.b64encode((inputs / "both.jpg").read_bytes()).decode()
    except UserError:
        _delete(stored, PHOTO, QUESTIONS)
        raise
    result["picture"] = f"data:image/jpeg;base64,{picture}"
    default_storage.save(stored + RESULT, ContentFile(json.dumps(result).encode()))
    _delete(stored, PHOTO, QUESTIONS)


def _tried_lately() -> bool:
    since = timezone.now() - 2 * LONGEST_KEPT
    ended_long_ago = Q(finished_at__lt=since) | Q(finished_at=None, created_at__lt=since)
    return Job.objects.filter(kind=TRY_JOB).exclude(ended_long_ago).exists()


# Hourly too, for a site that was down, or killed between storing a photograph and queuing its job.
@job("delete abandoned tries", every=timedelta(hours=1))
@job("delete recent tries", every=timedelta(minutes=5), when=_tried_lately)
def delete_abandoned(attempt: Attempt) -> None:
    """What nobody came for, and what a kill or a cancelled job left."""
    work_folders.clean_up()
    for name in list(stored_files(FOLDER)):
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(name) < timezone.now() - LONGEST_KEPT:
                default_storage.delete(name)


def _fetch(attempt: Attempt, inputs: Path) -> list[object]:
    """Copy in what `pairveil try` needs, and give its arguments."""
    run = TrainingRun.objects.filter(pk=attempt.args["run"]).first()
    if not run or not run.result:
        raise UserError("The run was deleted.")
    method, stored = attempt.args["method"], attempt.args["files"]
    try:
        (inputs / PHOTO).write_bytes(_read(stored + PHOTO))
        questions = json.loads(_read(stored + QUESTIONS))
    except FileNotFoundError:
        raise UserError(
            "The photograph was deleted before a worker was free. Send it again."
        ) from None
    prefix, names = _prefixes(run)[method], [f"{method}.safetensors"]
    if not run.records_erased:
        names += [each + ATTACKER_SUFFIX for each in (method, IDENTITY)]
    for name in (name for name in names if prefix + name in run.result.files):
        (inputs / name).write_bytes(files.read(run.result, prefix + name))
    return [inputs / names[0], inputs / PHOTO, *(f"--ask={each}" for each in questions)]


def _prefixes(run: TrainingRun) -> dict[str, str]:
    """By method, what the names of its first seed's files begin with."""
    found: dict[str, str] = {}
    for named in filter(None, map(FILTER_FILE.fullmatch, run.result.files if run.result else ())):
        found.setdefault(named[2], named[1])
    return found


def _read(name: str) -> bytes:
    with default_storage.open(name) as file:
        return bytes(file.read())


def _delete(prefix: str, *names: str) -> None:
    for name in names:
        default_storage.delete(prefix + name)


def _clean_this_machine() -> None:
    """A failed job's folder is otherwise kept, for a retry."""
    ended = Job.objects.filter(kind=TRY_JOB, state=Job.State.FAILED)
    work_folders.remove(ended.values_list("pk", flat=True))


work_folders.cleaners.append(_clean_this_machine)
