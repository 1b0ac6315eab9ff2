"""How an erasure reaches training runs, cached tokens and cached embeddings."""

import json

from django.db.models import F

from curation.hooks import Erasure, after_erase, on_erase
from curation.models import Dataset
from exports.models import ErasedImage, RunStep, TrainingRun
from exports.training import files
from exports.training.services import cancel_run, runs_of
from modeling.defences import ATTACKER_SUFFIX
from modeling.forgetting import PREFIX_LENGTH, forget_images, without_records
from pairveil.core.launcher import work_folders
from pairveil.core.launcher.process import cache_folder


@on_erase
def note_images(erasure: Erasure) -> None:
    noted = [ErasedImage(prefix=each[:PREFIX_LENGTH]) for each in sorted(erasure.image_hashes)]
    ErasedImage.objects.bulk_create(noted, ignore_conflicts=True)


@after_erase
def scrub_runs(dataset: Dataset) -> None:
    for run in runs_of(dataset).filter(revision__lt=F("release__revision"), scrubbed=False):
        cancel_run(run)
        if result := run.result:
            for page in (files.REPORT, files.SHEET):
                files.rewrite(result, page, without_records)
            files.rewrite(result, files.METRICS, _without_classes)
            # They name the classes too. The sweep below deletes what a result does not list.
            result.files = [name for name in result.files if not name.endswith(ATTACKER_SUFFIX)]
            result.save(update_fields=["files"])
        TrainingRun.objects.filter(pk=run.pk).update(scrubbed=True)
    files.sweep_dataset(dataset.pk)
    work_folders.clean_up()


def _clean_this_machine() -> None:
    """Runs on every worker too, before and after each job that uses a model."""
    if prefixes := set(ErasedImage.objects.values_list("prefix", flat=True)):
        forget_images(cache_folder(), prefixes)
        forget_images(work_folders.root(), prefixes)
    erased = RunStep.objects.filter(run__revision__lt=F("run__release__revision"))
    work_folders.remove(erased.values_list("job", flat=True))


def _without_classes(metrics: str) -> str:
    """The names of the attackers' classes are labels of records."""
    kept = {name: value for name, value in json.loads(metrics).items() if name != "classes"}
    return json.dumps(kept | {"records_erased": True}, indent=2) + "\n"


work_folders.cleaners.append(_clean_this_machine)
