"""Start, stop and delete training runs."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet

from annotations.scoring.services import TrainedModel, model_finders
from curation.models import Dataset, Role
from exports.models import Release, TrainingRun
from exports.training import files, options
from exports.training.steps import add_step
from modeling.privlex.settings import MODEL_FILE
from modeling.release import seed_split_name
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, UserError
from pairveil.core.jobs import services as jobs
from pairveil.core.jobs.models import Job
from pairveil.core.launcher import work_folders
from pairveil.core.launcher.process import check_model

STOPPED = (Job.State.FAILED, Job.State.CANCELLED)


def runs_of(dataset: Dataset) -> QuerySet[TrainingRun]:
    runs = TrainingRun.objects.filter(release__dataset=dataset).order_by("-pk")
    related = runs.select_related("release__dataset", "created_by").defer("release__record_ids")
    return related.prefetch_related("steps__job")


def why_unsuitable(release: Release, method: str) -> str:
    """Why the method cannot train on this release, or "" if it can."""
    counts = release.counts
    if not release.is_ready:
        return "The release is not finished."
    if not release.has_images:
        return "It holds no images. Export an internal release, with its images."
    if method == TrainingRun.Method.TGAP:
        splits = (release.summary["splits"][seed_split_name(seed)] for seed in release.seeds)
        if not any(sides["train"]["records"] for sides in splits):
            return "It has no labelled records to train on. Review some, and export again."
    elif not (counts.get("private") and counts.get("public")):
        return (
            f"It needs both private and public images, and has {counts.get('private', 0):,} and "
            f"{counts.get('public', 0):,}. Vote in review or import labels, and export again."
        )
    return ""


def start_run(
    release: Release, method: str, given: Mapping[str, Any], user: User | None, role: str
) -> TrainingRun:
    """`given` holds what the form or the API call chose. What it leaves out takes its default."""
    if reason := why_unsuitable(release, method):
        label = TrainingRun.Method(method).label
        raise UserError(f"{label} cannot train on {release}. {reason}", code="unsuitable")
    chosen = {"preset": given.get("preset") or "default", "model": given.get("model", "")}
    check_model(chosen["model"], may_name_folder=role == Role.ADMIN)
    if method == TrainingRun.Method.TGAP:
        chosen |= options.tgap_options({**given, **chosen}, release.seeds)
    else:
        chosen |= options.privlex_options(given)
    return _queue(release, method, chosen, user)


def may_control(run: TrainingRun, user: User, role: str) -> bool:
    return role == Role.ADMIN or run.created_by_id == user.pk


def require_control(run: TrainingRun, user: User, role: str) -> None:
    if not may_control(run, user, role):
        raise PermissionDenied("Only an admin, or whoever started a run, can change it.")


@transaction.atomic
def cancel_run(run: TrainingRun) -> None:
    # A seed that finishes just now adds the step that merges them, which a second pass finds.
    while active := [step.job for step in run.steps.filter(job__state__in=Job.ACTIVE)]:
        for job in active:
            jobs.cancel(job)


@transaction.atomic
def try_again(run: TrainingRun, user: User) -> TrainingRun:
    """Repeat the steps that stopped. After an erasure it takes a new run, which is returned."""
    stopped = [step.job for step in run.steps.filter(job__state__in=STOPPED, folder="")]
    if run.finished_at or not stopped:
        raise Conflict("Only a run that failed or was cancelled can be tried again.")
    if run.records_erased:
        return _queue(run.release, run.method, run.options, user)
    for job in stopped:
        jobs.retry(job)
    return run


@transaction.atomic
def delete_run(run: TrainingRun, user: User) -> None:
    dataset_id = run.release.dataset_id
    # A failed job would keep its folder on the worker, for a retry that can no longer come.
    Job.objects.filter(pk__in=run.steps.values("job"), state=Job.State.FAILED).update(
        state=Job.State.CANCELLED
    )
    cancel_run(run)
    log_access(user, dataset_id, "deleted a training run", str(run))
    transaction.on_commit(partial(files.sweep, dataset_id, run.pk))
    transaction.on_commit(work_folders.clean_up)
    run.delete()


@transaction.atomic
def _queue(
    release: Release, method: str, chosen: options.Options, user: User | None
) -> TrainingRun:
    run = TrainingRun.objects.create(
        release=release, revision=release.revision, method=method, options=chosen, created_by=user
    )
    seeds = chosen.get("seeds", [])
    for seed in seeds if len(seeds) > 1 else [None]:
        add_step(run, seed)
    return run


def _privlex_models(dataset: Dataset) -> dict[int, TrainedModel]:
    return {
        run.pk: TrainedModel(
            f"{run} on {run.release}",
            run.get_absolute_url(),
            run.created_by_id,
            partial(files.read, run.result, MODEL_FILE),
        )
        for run in runs_of(dataset).filter(method=TrainingRun.Method.PRIVLEX)
        if run.result
    }


model_finders.append(_privlex_models)
