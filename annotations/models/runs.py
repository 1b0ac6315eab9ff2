"""Asking a model for proposals: the run, the records that it took, and what came back."""

from django.db import models
from django.utils import timezone

from annotations.models.proposals import Proposal
from curation.models import Dataset, Record, Source
from pairveil.core.jobs.models import Job

PRICED_TOKENS = 1_000_000


class ProposalRun(models.Model):
    """What was asked for, and what it has cost. Holds no record's content."""

    STATES = ("running", "paused", "cancelled", "done")
    # The job's stage while all is well.
    ASKING = "Asking the model"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="proposal_runs")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    cancelled = models.BooleanField(default=False)

    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="+")
    limit = models.PositiveIntegerField(null=True)
    retry_failed = models.BooleanField(default=False)
    concurrency = models.PositiveSmallIntegerField()
    per_minute = models.PositiveIntegerField(null=True)
    # In US dollars; the prices are for a million tokens.
    budget = models.FloatField(null=True)
    input_price = models.FloatField(null=True)
    output_price = models.FloatField(null=True)

    host = models.CharField(max_length=300)
    model = models.CharField(max_length=200)
    # Each agent's prompt as it stood at the start: {"privacy": {"text": …, "version": …}}.
    prompts = models.JSONField()
    # The form of request that the endpoint was found to take. See `llm.messages.Dialect`.
    dialect = models.JSONField(default=dict)
    # How many times in a row it had to wait, with no reply in between.
    setbacks = models.PositiveIntegerField(default=0)

    total = models.PositiveIntegerField()
    calls = models.PositiveIntegerField(default=0)
    input_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"proposal run {self.pk}"

    @property
    def state(self) -> str:
        """A job that stopped short, for whatever reason, is a run that can be resumed."""
        if self.cancelled:
            return "cancelled"
        if self.job.is_active:
            return "running"
        return "done" if self.job.state == Job.State.DONE else "paused"

    @property
    def reason(self) -> str:
        """Why it paused by itself, or what it waits for."""
        if self.cancelled:
            return ""
        if self.job.is_active:
            return "" if self.job.stage == self.ASKING else self.job.stage
        return self.job.error if self.job.state == Job.State.FAILED else ""

    @property
    def cost(self) -> float | None:
        return self.cost_of(self.input_tokens, self.output_tokens)

    def cost_of(self, input_tokens: int, output_tokens: int) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (input_tokens * self.input_price + output_tokens * self.output_price) / PRICED_TOKENS


class RunItem(models.Model):
    """A record that a run has taken. Only its holder may ask about the record."""

    class State(models.TextChoices):
        OPEN = "open"
        DONE = "done"
        FAILED = "failed"

    run = models.ForeignKey(ProposalRun, models.CASCADE, related_name="items", db_index=False)
    record = models.ForeignKey(Record, models.CASCADE, related_name="run_items")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # Whether this run gave the record labels, and a utility task.
    proposed = models.BooleanField(default=False)
    questioned = models.BooleanField(default=False)
    failure = models.CharField(max_length=300, blank=True)
    setbacks = models.PositiveSmallIntegerField(default=0)
    holder = models.UUIDField(null=True, db_index=True)
    lease_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "record"], name="one_item_per_run"),
            models.UniqueConstraint(
                fields=["record"],
                condition=models.Q(holder__isnull=False),
                name="one_asker_per_record",
            ),
        ]

    def __str__(self) -> str:
        return f"record {self.record_id} in run {self.run_id}"


class Reply(models.Model):
    """A call that was paid for, stored as it came and before anything reads it."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="llm_replies")
    run = models.ForeignKey(ProposalRun, models.CASCADE, related_name="replies")
    agent = models.CharField(max_length=10, choices=Proposal.Agent)
    model = models.CharField(max_length=200)
    prompt_version = models.CharField(max_length=40)
    body = models.TextField()
    # None until the replies to one question have ended in a proposal or a failure.
    proposal = models.ForeignKey(Proposal, models.CASCADE, null=True, related_name="replies")
    received_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.agent} reply for record {self.record_id}"
