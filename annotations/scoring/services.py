"""Choose how a dataset is scored, and keep its scores up with its imports."""

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.urls import reverse

from annotations.models import Scoring
from annotations.scoring import scores
from annotations.scoring.job import SCORING_JOB
from curation.hooks import Mend, NewRecord, on_import, on_mend
from curation.models import Dataset, Role
from modeling.errors import ModelingError
from modeling.privlex.settings import SIGLIP
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, UserError
from pairveil.core.jobs import services as jobs
from pairveil.core.jobs.models import Job
from pairveil.core.launcher.process import check_model


class TrainedModel(NamedTuple):
    """What scoring needs of a finished PrivLEX run."""

    title: str
    url: str
    owner_id: int | None
    read: Callable[[], bytes]


# The app that trains lies above this one, and registers a function that lists its models by run.
model_finders: list[Callable[[Dataset], dict[int, TrainedModel]]] = []


def trained_models(dataset: Dataset) -> dict[int, TrainedModel]:
    return {run: model for find in model_finders for run, model in find(dataset).items()}


def start_scoring(
    dataset: Dataset,
    user: User,
    role: str,
    *,
    run: int | None = None,
    model_file: bytes | None = None,
    encoder: str = "",
    queue_order: str = Scoring.Order.IMPORT,
) -> None:
    """Score with a run's model, with a model.json, or else with concepts alone."""
    model = trained_models(dataset).get(run) if run else None
    if run and not model:
        raise UserError("There is no finished PrivLEX run with this id.", field="run")
    if model and model_file is not None:
        raise UserError("Give a run or a model file, and not both.", field="model_file")
    classifier, title = None, "Concepts alone"
    if model:
        classifier, title = _classifier(model.read()), model.title
    elif model_file is not None:
        classifier = _classifier(model_file)
        title = f"An uploaded model, trained on {classifier['release']}"
    encoder = encoder or (classifier["encoder"] if classifier else SIGLIP)
    check_model(encoder, may_name_folder=True, field="encoder")
    scoring = Scoring(dataset=dataset, title=title[:200], encoder=encoder, classifier=classifier)
    scoring.queue_order, link = _checked_order(scoring, queue_order), ""
    with transaction.atomic():
        dataset.lock()
        if reason := why_forbidden(dataset, model.owner_id if model else None, user, role):
            raise PermissionDenied(reason)
        if model and role != Role.ADMIN:
            # The Scoring page and the order of the queue are the admins'.
            scoring.researcher, link = user, model.url
            if earlier := scores.current_scoring(dataset):
                scoring.queue_order = earlier.queue_order
        _cancel(dataset)
        scoring.save()
        _enqueue(dataset, user, link)
        log_access(user, dataset.pk, "scored the dataset", scoring.title)


def why_forbidden(dataset: Dataset, owner_id: int | None, user: User, role: str) -> str:
    """Why the user may not score with this owner's run, or "". Scores decide what is blurred."""
    if role == Role.ADMIN:
        return ""
    if owner_id != user.pk:
        return "Only an admin, or whoever started this run, can score the dataset with it."
    scoring = scores.current_scoring(dataset)
    if scoring and scoring.researcher_id != user.pk:
        return "Someone else has scored the dataset. Only an admin can replace their scores."
    return ""


def set_queue_order(dataset: Dataset, order: str) -> None:
    scoring = scores.current_scoring(dataset)
    if scoring is None:
        raise Conflict("Score the dataset first.")
    scoring.queue_order = _checked_order(scoring, order)
    scoring.save(update_fields=["queue_order"])
    scores.order_queue(dataset)


def remove_scoring(dataset: Dataset, user: User) -> None:
    _cancel(dataset)
    scores.remove_scores(dataset)
    log_access(user, dataset.pk, "removed the dataset’s scores")


def status(dataset: Dataset) -> dict[str, Any]:
    """Counts only: an admin reviews too, and must not learn an image's prediction here."""
    scoring = scores.current_scoring(dataset)
    counts = dataset.images.aggregate(
        images=Count("pk"),
        scored=Count("pk", filter=Q(score__scoring=scoring, score__unreadable=False)),
        unreadable=Count("pk", filter=Q(score__scoring=scoring, score__unreadable=True)),
        earlier=Count("pk", filter=Q(score__scoring__lt=scoring.pk if scoring else 0)),
        blurred=Count("pk", filter=Q(high_risk=True)),
    )
    job = _jobs(dataset).filter(state=Job.State.RUNNING).first() or _jobs(dataset).last()
    job = job if scoring else None
    return counts | {"scoring": scoring, "job": job, "fell_back": bool(job and _fell_back(job))}


@on_import
def _score_new_records(dataset: Dataset, records: Sequence[NewRecord]) -> None:
    """A queued job will score them anyway. A stopped one stays stopped until someone retries."""
    if records and dataset.scorings.exists():
        last = _jobs(dataset).last()
        if last is None or last.state in (Job.State.RUNNING, Job.State.DONE) or _fell_back(last):
            _enqueue(dataset, None)


@on_mend
def _score_new_images(dataset: Dataset, mends: Sequence[Mend]) -> None:
    _score_new_records(dataset, [each.new for each in mends if each.has_new_image])


def _fell_back(job: Job) -> bool:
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
    scoring = scores.current_scoring(dataset)
    jobs.enqueue(
        SCORING_JOB,
        {"scoring": scoring and scoring.pk},
        title="Score images",
        dataset_id=dataset.pk,
        user=user,
        link=link or reverse("scoring:index", args=[dataset.name]),
    )
