from django.db import models
from django.utils import timezone

from curation.models.datasets import Dataset
from curation.models.records import Record
from pairveil.core.jobs.models import Job


class Crawl(models.Model):
    """One pass over a list of subreddits."""

    class Sort(models.TextChoices):
        TOP = "top"
        HOT = "hot"
        NEW = "new"
        RISING = "rising"
        CONTROVERSIAL = "controversial"

    class Window(models.TextChoices):
        HOUR = "hour", "Past hour"
        DAY = "day", "Past day"
        WEEK = "week", "Past week"
        MONTH = "month", "Past month"
        YEAR = "year", "Past year"
        ALL = "all", "All time"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="crawls")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    # The most crawled records that the dataset should hold from each subreddit.
    per_subreddit = models.PositiveIntegerField()
    sort = models.CharField(max_length=15, choices=Sort)
    window = models.CharField(max_length=5, choices=Window)

    def __str__(self) -> str:
        return f"crawl {self.pk}"


class CrawledSubreddit(models.Model):
    """How far a crawl got in one subreddit. A resumed crawl passes over the finished ones."""

    crawl = models.ForeignKey(Crawl, models.CASCADE, related_name="subreddits")
    name = models.CharField(max_length=100)
    finished = models.BooleanField(default=False)
    created = models.PositiveIntegerField(default=0)
    # What counts toward the quota: with those of earlier crawls.
    records = models.PositiveIntegerField(default=0)
    # A count for each reason.
    skipped = models.JSONField(default=dict)
    problem = models.CharField(max_length=300, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"r/{self.name}"


class Omission(models.Model):
    """A record whose post Reddit left out of its answer. That is no deletion: an admin decides."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="omission")
    since = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"omission of record {self.record_id}"
