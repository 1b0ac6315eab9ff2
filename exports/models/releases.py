from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from curation.models import Dataset
from pairveil.core.jobs.models import Job


class ReleaseManager(models.Manager["Release"]):
    def get_queryset(self) -> models.QuerySet["Release"]:
        return super().get_queryset().defer("record_ids")

    def ready(self) -> models.QuerySet["Release"]:
        return self.exclude(bundle="")

    def finished(self, name: str) -> "Release | None":
        return self.ready().filter(name=name).first()


class Release(models.Model):
    """A frozen export. Only an erasure changes it. The row itself holds no record's content."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=60)
    # See `exports.releases.options.Options`.
    options = models.JSONField(default=dict)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)
    # None where a command made it.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    # The name in the file store of a zip of all its files but the images. Blank until it is ready.
    bundle = models.CharField(max_length=200, blank=True)
    # Its manifest, without the list of files.
    summary = models.JSONField(default=dict)
    # The primary key of the record on each line of dataset.jsonl.
    record_ids = models.JSONField(default=list)
    # Each erasure that touches it raises `revision`. The bundle is then written again.
    revision = models.PositiveIntegerField(default=0)
    bundle_revision = models.PositiveIntegerField(null=True)

    objects = ReleaseManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "name"], name="one_release_per_name")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("releases:detail", args=[self.dataset.name, self.name])

    @property
    def is_ready(self) -> bool:
        return bool(self.bundle)

    @property
    def is_current(self) -> bool:
        return self.bundle_revision == self.revision

    @property
    def profile(self) -> str:
        return str(self.options["profile"])

    @property
    def has_images(self) -> bool:
        return bool(self.options["images"])

    @property
    def seeds(self) -> list[int]:
        return list(self.summary.get("seeds", []))

    @property
    def counts(self) -> dict[str, Any]:
        return dict(self.summary.get("counts", {}))
