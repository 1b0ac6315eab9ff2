"""The job that scores whatever the current scoring has yet to score."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from annotations.models import Scoring
from annotations.scoring import scores
from curation.images.files import read
from curation.models import Dataset, Image
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Attempt
from pairveil.core.jobs.registry import job
from pairveil.core.launcher.machine import free_device, require_ml_extra
from pairveil.core.launcher.process import run_modeling
from pairveil.core.launcher.work_folders import INPUTS, work_folder

SCORING_JOB = "training.scoring"
# Each round loads the encoder anew, and a crash loses at most one round's copying.
ROUND = 2000


@job(SCORING_JOB, queue="gpu")
def score_dataset(attempt: Attempt) -> dict[str, int]:
    dataset = Dataset.objects.get(pk=attempt.dataset_id)
    scoring, scored = scores.current_scoring(dataset), 0
    while scoring and (images := list(scores.unscored(scoring).order_by("pk")[:ROUND])):
        require_ml_extra()
        with free_device() as device, work_folder(attempt) as folder:
            try:
                _store(attempt, scoring, *_score(attempt, scoring, images, folder, device))
            except UserError as error:
                if _fall_back(attempt, scoring):
                    raise UserError(f"{error} The earlier scores stay in force.") from None
                raise
        scored += len(images)
    # A new record may have come with an image that was scored before.
    scores.order_queue(dataset)
    if scoring:
        dataset.scorings.filter(pk__lt=scoring.pk, scores=None).delete()
    return {"scored": scored}


def _fall_back(attempt: Attempt, scoring: Scoring) -> bool:
    """Return to the earlier scoring if this one, say with a mistyped encoder, scored nothing."""
    with attempt.transaction():
        scorings = scoring.dataset.scorings
        working = scorings.exclude(scores=None).order_by("pk").last()
        if working is None or working == scoring:
            return False
        scorings.filter(pk__gt=working.pk).delete()
    scores.order_queue(scoring.dataset)
    return True


def _score(
    attempt: Attempt, scoring: Scoring, images: Sequence[Image], folder: Path, device: str
) -> tuple[dict[int, Any], Any]:
    """Each image's entry by its id, and the thresholds that were used."""
    inputs = folder / INPUTS
    # Named by their hashes, by which an erasure finds them.
    paths = [inputs / f"{each.stored_sha256}.{each.extension}" for each in images]
    for done, (image, path) in enumerate(zip(images, paths, strict=True)):
        attempt.report("Fetching images", done, len(images))
        with suppress(FileNotFoundError):
            path.write_bytes(read(image))
    (inputs / "list.txt").write_text("\n".join(map(str, paths)), encoding="utf-8")
    arguments = ["privlex", "score", f"--model={scoring.encoder}", f"--device={device}"]
    arguments += [f"--images-from={inputs / 'list.txt'}", f"--out={inputs / 'scores.jsonl'}"]
    if scoring.classifier:
        (inputs / "model.json").write_text(json.dumps(scoring.classifier))
        arguments.append(f"--classifier={inputs / 'model.json'}")
    if limits := scoring.thresholds:
        arguments += [f"--threshold={limits['detection']}", f"--risk-threshold={limits['risk']}"]
    result = run_modeling(attempt, folder, arguments)
    if not result["scored"] and not scoring.scores.exists():
        raise UserError("No image could be read. Does this worker use the server’s file store?")
    entries = map(json.loads, (inputs / "scores.jsonl").read_bytes().splitlines())
    return dict(zip((each.pk for each in images), entries, strict=True)), result["thresholds"]


def _store(attempt: Attempt, scoring: Scoring, entries: dict[int, Any], thresholds: Any) -> None:
    ids = list(entries)
    for start in range(0, len(ids), scores.BATCH):
        with attempt.transaction():
            scoring.dataset.lock()
            scoring.refresh_from_db(fields=["queue_order"])
            scoring.thresholds = scoring.thresholds or thresholds
            scoring.save(update_fields=["thresholds"])
            batch = ids[start : start + scores.BATCH]
            scores.store_scores(scoring, {id: entries[id] for id in batch})
