from django.conf import settings
from django.db import models
from django.utils import timezone

from curation.models import Dataset
from modeling.schema.scheme import Scheme, stored_scheme


class SchemeVersion(models.Model):
    """A dataset's scheme and guidelines from one change to the next. Never edited."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveIntegerField()
    scheme_json = models.TextField(blank=True)
    # None for the command line.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    # How it differs from the version before: in sentences, and as `differences.Renames`.
    changes = models.JSONField(default=list)
    renames = models.JSONField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "number"], name="one_scheme_per_version")
        ]

    def __str__(self) -> str:
        return f"version {self.number} of the scheme"

    @property
    def scheme(self) -> Scheme:
        return stored_scheme(self.scheme_json)


class SchemeReading(models.Model):
    """The newest version whose changes a person has been shown."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "user"], name="one_reading_each")]

    def __str__(self) -> str:
        return f"{self.user} read version {self.number}"
