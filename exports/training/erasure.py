"""How an erasure reaches training runs, token banks and embedding caches."""

import json

from django.db.models import F

from curation.hooks import Erasure, after_erase, on_erase
from curation.models import Dataset
from exports.models import ErasedImage, TrainingRun
from exports.training import files, workplace
from exports.training.services import cancel_run, runs_of
from modeling.forgetting import PREFIX_LENGTH, without_records


@on_erase
def note_images(erasure: Erasure) -> None:
    noted = [ErasedImage(prefix=each[:PREFIX_LENGTH]) for each in sorted(erasure.image_hashes)]
    ErasedImage.objects.bulk_create(noted, ignore_conflicts=True)


@after_erase
def scrub_runs(dataset: Dataset) -> None:
    for run in runs_of(dataset).filter(revision__lt=F("release__revision"), scrubbed=False):
        cancel_run(run)
        if result := run.result:
            files.rewrite(result, files.REPORT, without_records)
            files.rewrite(result, files.METRICS, _without_classes)
        TrainingRun.objects.filter(pk=run.pk).update(scrubbed=True)
    files.sweep_dataset(dataset.pk)
    workplace.tidy()


def _without_classes(metrics: str) -> str:
    """The names of the attackers' classes are labels of records."""
    kept = {name: value for name, value in json.loads(metrics).items() if name != "classes"}
    return json.dumps(kept | {"records_erased": True}, indent=2) + "\n"
