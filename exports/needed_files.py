"""The stored files that this app's rows point at."""

from collections.abc import Iterable, Iterator

from exports.models import Release, RunStep
from pairveil.core.storage import needs_files


@needs_files
def bundles() -> Iterable[str]:
    return Release.objects.ready().values_list("bundle", flat=True)


@needs_files
def run_files() -> Iterator[str]:
    """A run's result, and its seeds' files for as long as it can go on."""
    for step in RunStep.objects.exclude(folder="").select_related("run__release"):
        if step.seed is None or not (step.run.finished_at or step.run.records_erased):
            yield from (f"{step.folder}/{name}" for name in step.files)
