"""Choose how a dataset is scored, and keep its scores up with its imports."""

import json
from collections.abc import Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.urls import reverse

from annotations.models import Scoring
from annotations.scoring import writing
from curation.hooks import NewRecord, on_import
from curation.models import Dataset, Role
from exports.models import TrainingRun
from exports.training import files
from exports.training.options import check_model
from exports.training.scoring.job import SCORING_JOB
from exports.training.services import runs_of
from modeling.errors import ModelingError
from modeling.privlex.settings import MODEL_FILE, SIGLIP
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, UserError
from pairveil.core.jobs import services as jobs
from pairveil.core.jobs.models import Job


def usable_runs(dataset: Dataset) -> QuerySet[TrainingRun]:
    return runs_of(dataset).filter(method=TrainingRun.Method.PRIVLEX).exclude(finished_at=None)


def start_scoring(
    dataset: Dataset,
    user: User,
    *,
    run: TrainingRun | None = None,
    model_file: bytes | None = None,
    encoder: str = "",
    queue_order: str = Scoring.Order.IMPORT,
    researcher: User | None = None,
) -> None:
    """Score with a run's model, with a model.json, or else with concepts alone."""
    if run and model_file is not None:
        raise UserError("Give a run or a model file, and not both.", field="model_file")
    title = "Concepts alone"
    if run and run.result:
        with files.open_file(run.result, MODEL_FILE) as stored:
            title, model_file = f"{run} on {run.release}", stored.read()
    classifier = None if model_file is None else _classifier(model_file)
    if classifier and not run:
        title = f"An uploaded model, trained on {classifier['release']}"
    encoder = encoder or (classifier["encoder"] if classifier else SIGLIP)
    check_model(encoder, may_name_folder=True, field="encoder")
    scoring = Scoring(dataset=dataset, title=title[:200], encoder=encoder, classifier=classifier)
    scoring.queue_order, scoring.researcher = _checked_order(scoring, queue_order), researcher
    with transaction.atomic():
        _cancel(dataset)
        scoring.save()
        # Only admins can open the Scoring page.
        _enqueue(dataset, user, run.get_absolute_url() if run and researcher else "")
        log_access(user, dataset.pk, "scored the dataset", scoring.title)


def scoring_obstacle(run: TrainingRun, user: User, role: str) -> str:
    """Why this person may not score with the run, or "". Scores decide what opens blurred."""
    if role == Role.ADMIN:
        return ""
    if run.created_by_id != user.pk:
        return "Only an admin, or whoever started this run, can score the dataset with it."
    scoring = writing.in_force(run.release.dataset)
    if scoring and scoring.researcher_id != user.pk:
        return "Someone else has scored the dataset. Only an admin can replace their scores."
    return ""


@transaction.atomic
def score_with_run(run: TrainingRun, user: User, role: str) -> None:
    """The order of the review queue stays as an admin set it."""
    dataset = run.release.dataset
    dataset.lock()
    if reason := scoring_obstacle(run, user, role):
        raise PermissionDenied(reason)
    earlier = writing.in_force(dataset)
    order = earlier.queue_order if earlier else Scoring.Order.IMPORT
    researcher = None if role == Role.ADMIN else user
    start_scoring(dataset, user, run=run, queue_order=order, researcher=researcher)


def set_queue_order(dataset: Dataset, order: str) -> None:
    scoring = writing.in_force(dataset)
    if scoring is None:
        raise Conflict("Score the dataset first.")
    scoring.queue_order = _checked_order(scoring, order)
    scoring.save(update_fields=["queue_order"])
    writing.order_queue(dataset)


def remove_scoring(dataset: Dataset, user: User) -> None:
    _cancel(dataset)
    writing.remove_scores(dataset)
    log_access(user, dataset.pk, "removed the dataset’s scores")


def status(dataset: Dataset) -> dict[str, Any]:
    """Counts only: an admin reviews too, and must not learn an image's prediction here."""
    scoring = writing.in_force(dataset)
    counts = dataset.images.aggregate(
        images=Count("pk"),
        scored=Count("pk", filter=Q(score__scoring=scoring, score__unreadable=False)),
        unreadable=Count("pk", filter=Q(score__scoring=scoring, score__unreadable=True)),
        earlier=Count("pk", filter=Q(score__scoring__lt=scoring.pk if scoring else 0)),
        blurred=Count("pk", filter=Q(high_risk=True)),
    )
    job = _jobs(dataset).filter(state=Job.State.RUNNING).first() or _jobs(dataset).last()
    job = job if scoring else None
    return counts | {"scoring": scoring, "job": job, "gave_way": bool(job and _gave_way(job))}


@on_import
def _score_new_records(dataset: Dataset, records: Sequence[NewRecord]) -> None:
    """A job that waits will see them. One that was stopped stays so until an admin says."""
    if records and dataset.scorings.exists():
        last = _jobs(dataset).last()
        if last is None or last.state in (Job.State.RUNNING, Job.State.DONE) or _gave_way(last):
            _enqueue(dataset, None)


def _gave_way(job: Job) -> bool:
    """It failed, and the scoring that it was started for was dropped for the earlier one."""
    chosen = job.args.get("scoring")
    failed = job.state == Job.State.FAILED
    return bool(failed and chosen and not Scoring.objects.filter(pk=chosen).exists())


def _classifier(raw: bytes) -> dict[str, Any]:
    from modeling.privlex.classifier import Classifier

    try:
        content = Classifier.parse(raw, "The file").content()
        if b"\\u0000" in json.dumps(content, ensure_ascii=False).encode():
            raise ModelingError("The file holds a NUL character.")
    except (ModelingError, UnicodeEncodeError) as error:
        raise UserError(str(error), field="model_file") from None
    return content


def _checked_order(scoring: Scoring, order: str) -> str:
    if order != Scoring.Order.IMPORT and not scoring.classifier:
        raise UserError(
            "Concepts alone give no probability to order by. Score with a trained model.",
            field="queue_order",
        )
    return order


def _jobs(dataset: Dataset) -> QuerySet[Job]:
    return Job.objects.filter(dataset_id=dataset.pk, kind=SCORING_JOB).order_by("pk")


def _cancel(dataset: Dataset) -> None:
    for job in _jobs(dataset).filter(state__in=Job.ACTIVE):
        jobs.cancel(job)


def _enqueue(dataset: Dataset, user: User | None, link: str = "") -> None:
    scoring = writing.in_force(dataset)
    jobs.enqueue(
        SCORING_JOB,
        {"scoring": scoring and scoring.pk},
        title="Score images",
        dataset_id=dataset.pk,
        user=user,
        link=link or reverse("training:scoring", args=[dataset.name]),
    )
