from django.conf import settings
from django.db import models
from django.utils import timezone

from curation.models.datasets import Dataset
from pairveil.core.jobs.models import Job


class Upload(models.Model):
    """Files sent through a page or the API, and the report of their import."""

    WAITING = "waiting"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="uploads")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    # None until all the files are in the file store, and while it waits.
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    # Its files were stored for a preview, which nobody has confirmed.
    waits = models.BooleanField(default=False)
    # See `curation.importing.options`.
    options = models.JSONField(default=dict)
    # Its files may be in the file store or the scratch folder.
    has_files = models.BooleanField(default=True)
    # How many rows were created, unchanged, refused and so on. None until the import ends.
    counts = models.JSONField(null=True)

    # Any erasure in the dataset clears these, since they may quote what was erased.
    file_names = models.JSONField(default=list)
    refused = models.JSONField(default=list)
    unused = models.JSONField(default=list)
    notes = models.JSONField(default=list)
    breaks = models.JSONField(default=list)
    cleared = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"upload {self.pk}"

    @property
    def state(self) -> str:
        if self.waits and self.has_files and not self.cleared:
            return self.WAITING
        # An import that had to erase has thereby cancelled its own job.
        if self.counts:
            return Job.State.DONE
        return self.job.state if self.job else Job.State.CANCELLED
