"""What PrivLEX made of each image. Read it through `annotations.scoring`, which hides the
prediction from those who have yet to vote."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from curation.models import Dataset, Image


class Scoring(models.Model):
    """A choice of model for a dataset. The newest is in force, for later imports too."""

    class Order(models.TextChoices):
        IMPORT = "import", "In the order of import"
        PRIVATE = "private", "Likeliest private first"
        UNCERTAIN = "uncertain", "Least certain first"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="scorings")
    title = models.CharField(max_length=200)
    encoder = models.CharField(max_length=300)
    # The content of a model.json, or None for concepts alone.
    classifier = models.JSONField(null=True)
    # As the first batch used them, so that every image is held to the same ones.
    thresholds = models.JSONField(null=True)
    queue_order = models.CharField(max_length=10, choices=Order, default=Order.IMPORT)
    # Set where a researcher chose it, who may then replace it. Otherwise only an admin may.
    researcher = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title


class Score(models.Model):
    image = models.OneToOneField(Image, models.CASCADE, primary_key=True, related_name="score")
    scoring = models.ForeignKey(Scoring, models.CASCADE, related_name="scores")
    # P(private). None with concepts alone.
    probability = models.FloatField(null=True)
    # The kinds of high risk that were found, such as "health".
    risks = models.JSONField(default=list)
    unreadable = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"score of image {self.image_id}"


class ScoredConcept(models.Model):
    """One concept of an image's explanation. Rows are written in order, the highest first."""

    score = models.ForeignKey(Score, models.CASCADE, related_name="concepts")
    name = models.TextField(db_index=True)
    # Of its weight: 1 toward private, -1 toward public, 0 none. None with concepts alone.
    sign = models.SmallIntegerField(null=True)
    # False where it is below the threshold, and is listed only to make three.
    detected = models.BooleanField()

    def __str__(self) -> str:
        return self.name
