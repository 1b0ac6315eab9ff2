from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from exports.models.releases import Release
from pairveil.core.jobs.models import Job


class TrainingRun(models.Model):
    """One training of one method on a release. The row holds no record's content."""

    class Method(models.TextChoices):
        TGAP = "tgap", "TGAP"
        PRIVLEX = "privlex", "PrivLEX"

    release = models.ForeignKey(Release, models.PROTECT, related_name="runs")
    # The release's, when the run began. An erasure raises that one.
    revision = models.PositiveIntegerField()
    method = models.CharField(max_length=10, choices=Method)
    # See `exports.training.options`.
    options = models.JSONField()
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    finished_at = models.DateTimeField(null=True)
    # See `exports.training.results`.
    figures = models.JSONField(null=True)
    # Whether its report has lost the parts that show records.
    scrubbed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.get_method_display()} run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("training:run", args=[self.release.dataset.name, self.pk])

    @property
    def records_erased(self) -> bool:
        return self.release.revision > self.revision

    @property
    def state(self) -> str:
        """One of a job's states. A run is active for as long as any of its steps is."""
        if self.finished_at:
            return Job.State.DONE
        states = {step.job.state for step in self.steps.all()}
        by_rank = (Job.State.RUNNING, Job.State.QUEUED, Job.State.FAILED)
        return next((each for each in by_rank if each in states), Job.State.CANCELLED)

    @property
    def is_active(self) -> bool:
        return self.state in Job.ACTIVE

    @property
    def result(self) -> "RunStep | None":
        return next((step for step in self.steps.all() if step.seed is None and step.folder), None)


class RunStep(models.Model):
    """One job of a run: a seed of TGAP's, or the step that writes the result."""

    run = models.ForeignKey(TrainingRun, models.CASCADE, related_name="steps")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    seed = models.BigIntegerField(null=True)
    # Where in the file store the attempt that finished it put `files`. Blank until then.
    folder = models.CharField(max_length=200, blank=True)
    files = models.JSONField(default=list)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["run"], condition=models.Q(seed=None), name="one_result_per_run"
            )
        ]

    def __str__(self) -> str:
        return f"step {self.pk} of run {self.run_id}"


class ErasedImage(models.Model):
    """Tells workers on other machines what to drop from their caches. See `modeling.forgetting`."""

    prefix = models.CharField(max_length=8, primary_key=True)

    def __str__(self) -> str:
        return self.prefix
