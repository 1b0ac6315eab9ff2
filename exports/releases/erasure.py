"""How an erasure reaches the releases that the site keeps."""

import logging
import zlib
from datetime import timedelta
from zipfile import BadZipFile

from django.db.models import F

from curation.hooks import Erasure, after_erase, on_erase
from curation.models import Dataset
from exports.models import Release
from exports.releases import scratch, store
from pairveil.core.errors import Conflict, UserError
from pairveil.core.jobs.attempt import Attempt
from pairveil.core.jobs.registry import job

logger = logging.getLogger(__name__)


@on_erase
def mark_releases(erasure: Erasure) -> None:
    # The dataset is locked, so a release is either seen here, or started after the records go.
    releases = Release.objects.filter(dataset=erasure.dataset)
    # Unfinished ones first: one that is finished in between is then among those that hold it.
    releases.filter(bundle="").update(revision=F("revision") + 1)
    erased, ready = set(erasure.record_ids), releases.exclude(bundle="")
    contents = ready.values_list("pk", "record_ids").iterator(chunk_size=1)
    holding = [pk for pk, record_ids in contents if not erased.isdisjoint(record_ids)]
    releases.filter(pk__in=holding).update(revision=F("revision") + 1)


@after_erase
def scrub_releases(dataset: Dataset) -> None:
    stale = Release.objects.ready().filter(dataset=dataset).exclude(bundle_revision=F("revision"))
    for release in stale:
        try:
            store.scrub(release)
        except Conflict:
            # It was deleted, or a later erasure is under way and will scrub it in its turn.
            continue
        except (UserError, BadZipFile, zlib.error, EOFError):
            # What cannot be read cannot be scrubbed, and must not outlive the erasure.
            logger.error("Release %s is damaged, so its files were deleted", release.pk)
            Release.objects.filter(pk=release.pk).update(bundle="", summary={}, record_ids=[])
    store.sweep_dataset(dataset.pk)
    scratch.clear_abandoned()


@job("delete abandoned exports", every=timedelta(hours=1))
def delete_abandoned(attempt: Attempt) -> None:
    """An export that an erasure overtook may have been killed before it cleared up."""
    for dataset_id, pk in Release.objects.filter(revision__gt=0).values_list("dataset_id", "pk"):
        store.sweep(dataset_id, pk)
    scratch.clear_abandoned()
