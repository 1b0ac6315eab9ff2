from django.db import models

from curation.models.datasets import Dataset


class OwedErasure(models.Model):
    """An erasure that was confirmed and is not complete yet. It outlives a crash."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="owed_erasures")
    # The records that are still to be deleted.
    record_ids = models.JSONField(default=list)
    # The `sha256` and `extension` of each deleted image whose files may still exist.
    images = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"erasure {self.pk}"
