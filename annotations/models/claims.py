from django.conf import settings
from django.db import models

from annotations.models.proposals import Proposal
from annotations.models.tasks import Task
from curation.models import Dataset, Record


class Claim(models.Model):
    """One record put before one reviewer, and how that ended. The API calls its id `task`.

    Planted checks draw their ids from the same sequence, so an id tells nothing.
    """

    class Kind(models.TextChoices):
        FIRST = "first"
        CORRECTION = "correction"
        ADDITION = "addition"
        CHECK = "check"
        AMENDMENT = "amendment"
        FLAG = "flag"
        # Of a disagreement between independent reviews.
        SETTLEMENT = "settlement"
        PRACTICE = "practice"

    class Outcome(models.TextChoices):
        OPEN = "open"
        SUBMITTED = "submitted"
        EXCLUDED = "excluded"
        FLAGGED = "flagged"
        SKIPPED = "skipped"
        # The queue stopped offering it. They can still submit it while nobody else has the record.
        DROPPED = "dropped"
        # Its record was recalled while it was unfinished.
        RECALLED = "recalled"

    FROM_QUEUE = (Kind.FIRST, Kind.CORRECTION, Kind.ADDITION, Kind.CHECK)

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+", db_index=False)
    record = models.ForeignKey(Record, models.CASCADE, related_name="claims")
    # None for a planted check, and for an amendment unless it is of an independent review.
    task = models.ForeignKey(Task, models.CASCADE, null=True, related_name="claims")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    # The version of the record's review that the reviewer started from; 0 if it had none.
    version = models.PositiveIntegerField(default=0)
    # None while only its image has been fetched, ahead of time.
    started_at = models.DateTimeField(null=True)

    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.OPEN)
    # Of the request that ended it, so that the same request again is recognised.
    digest = models.CharField(max_length=64, blank=True)
    seconds = models.FloatField(null=True)

    utility_proposal = models.ForeignKey(Proposal, models.SET_NULL, null=True, related_name="+")
    privacy_proposal = models.ForeignKey(Proposal, models.SET_NULL, null=True, related_name="+")
    hidden = models.BooleanField(default=False)
    # The reviewer has edited the form, so a proposal that arrives later is not put to them.
    drafted = models.BooleanField(default=False)
    # What became of the proposal, by attribute and "utility": accepted, edited or rejected.
    verdicts = models.JSONField(null=True)

    # A planted check's `proposal`, the `attribute` that is wrong in it, that attribute's `truth`,
    # and the task that it came `before`. Then the reviewer's `vote`, `answer` and `excluded_for`,
    # with a `version` as a review has. An amendment of a check starts from a copy.
    # It is `void` if a change of scheme took its error away.
    # Practice keeps its `attempt` here, and then the labels `compared` and the `points`.
    planted = models.JSONField(null=True)
    caught = models.BooleanField(null=True)
    # When a check was last submitted or excluded: its place among the reviews to go back to.
    answered_at = models.DateTimeField(null=True)

    # Not stored. The queue sets it, to spare looking for an earlier draft or vote.
    is_first_sight = False

    class Meta:
        indexes = [models.Index(fields=["dataset", "user", "outcome", "id"])]

    def __str__(self) -> str:
        return f"{self.kind} claim on record {self.record_id}"

    @property
    def amends_opinion(self) -> bool:
        return self.kind == self.Kind.AMENDMENT and self.task_id is not None
