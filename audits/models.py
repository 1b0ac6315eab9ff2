from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from curation.models import Dataset, Record

SEATS = 3
USER = settings.AUTH_USER_MODEL


class Verdict(models.TextChoices):
    CORRECT = "correct"
    INCORRECT = "incorrect"
    UNSUPPORTED = "unsupported"


ERRORS = (Verdict.INCORRECT, Verdict.UNSUPPORTED)


class Basis(models.TextChoices):
    """What a label rests on. An attribute's `evidence_types`, if any, stand in for REVIEWED."""

    REVIEWED = "reviewed", "Reviewed"
    UNCERTAIN = "uncertain", "Marked uncertain"
    INHERITED = "inherited", "Inherited"
    # The attribute has no label, and an error is one that was missed.
    EMPTY = "empty", "Left empty"


class Audit(models.Model):
    """A frozen sample of a dataset's annotations, and of the labels that it leaves empty."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="audits")
    name = models.CharField(max_length=60)
    seed = models.BigIntegerField()
    # The annotations that the sample was drawn from: {attribute: {basis: count}}.
    population = models.JSONField()
    # Where empty labels were sampled: {attribute: {"empty": count, "annotations": count}}.
    empty_population = models.JSONField(default=dict)
    # The error rate that each attribute should be shown to be under.
    target = models.FloatField(null=True)
    # People may judge labels that they wrote. Every report says so.
    own_labels = models.BooleanField(default=False)
    # A closed audit hands out no seats.
    closed = models.BooleanField(default=False)
    rules_version = models.PositiveSmallIntegerField()
    created_by = models.ForeignKey(USER, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "name"], name="one_audit_per_name")
        ]

    def __str__(self) -> str:
        return self.name


class Item(models.Model):
    """One annotation as it was sampled. It names no Label, as an edit replaces that row."""

    class State(models.TextChoices):
        OPEN = "open"
        SPLIT = "split"
        SETTLED = "settled"
        # Its record was erased before it was settled.
        WITHDRAWN = "withdrawn"

    audit = models.ForeignKey(Audit, models.CASCADE, related_name="items", db_index=False)
    # These two are None once the record is erased.
    record = models.ForeignKey(Record, models.SET_NULL, null=True, related_name="audit_items")
    label = models.JSONField(null=True)
    attribute = models.CharField(max_length=40)
    basis = models.CharField(max_length=40)
    # Everyone who has given the label this value.
    writers: "models.ManyToManyField[Any, Any]" = models.ManyToManyField(USER, related_name="+")
    skipped_by: "models.ManyToManyField[Any, Any]" = models.ManyToManyField(USER, related_name="+")

    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # None while a seat is unfilled.
    unanimous = models.BooleanField(null=True)
    # The final verdict: the three auditors', or an admin's.
    verdict = models.CharField(max_length=12, choices=Verdict, blank=True)
    decided_by = models.ForeignKey(USER, models.PROTECT, null=True, related_name="+")
    comment = models.TextField(blank=True)
    settled_at = models.DateTimeField(null=True)
    sent_back = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["audit", "record", "attribute"], name="one_item_per_label"
            )
        ]
        indexes = [models.Index(fields=["audit", "state"])]

    def __str__(self) -> str:
        return f"item {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("audits:item", args=[self.audit.dataset.name, self.audit.name, self.pk])

    @property
    def is_empty(self) -> bool:
        return self.basis == Basis.EMPTY


class SeatQuerySet(models.QuerySet["Seat"]):
    def revealed(self) -> "SeatQuerySet":
        """The seats whose verdicts may be shown or counted. Read verdicts only through this."""
        return self.filter(item__unanimous__isnull=False)


class Seat(models.Model):
    """The place for one of an item's three verdicts, held under a lease."""

    # `audit` and `writer` repeat the item's, so that the constraints below can see them.
    audit = models.ForeignKey(Audit, models.CASCADE, related_name="seats", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="seats", db_index=False)
    number = models.PositiveSmallIntegerField()
    writer = models.ForeignKey(USER, models.PROTECT, null=True, related_name="+", db_index=False)

    user = models.ForeignKey(USER, models.PROTECT, null=True, related_name="+", db_index=False)
    lease_until = models.DateTimeField(null=True)
    verdict = models.CharField(max_length=12, choices=Verdict, blank=True)
    comment = models.TextField(blank=True)
    judged_at = models.DateTimeField(null=True)

    objects = SeatQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "number"], name="one_seat_per_number"),
            models.CheckConstraint(condition=Q(number__range=(1, SEATS)), name="three_seats"),
            models.UniqueConstraint(fields=["item", "user"], name="nobody_sits_twice"),
            models.CheckConstraint(
                condition=Q(user=None) | Q(writer=None) | ~Q(user=F("writer")),
                name="nobody_sits_on_their_own_label",
            ),
            models.UniqueConstraint(
                fields=["audit", "user"], condition=Q(judged_at=None), name="one_held_seat_each"
            ),
            models.CheckConstraint(
                condition=Q(verdict="", judged_at=None)
                | Q(verdict__in=Verdict.values, judged_at__isnull=False, user__isnull=False),
                name="a_verdict_is_somebodys",
            ),
        ]
        indexes = [
            models.Index(fields=["audit", "id"], condition=Q(judged_at=None), name="unfilled_seats")
        ]

    def __str__(self) -> str:
        return f"seat {self.number} of item {self.item_id}"
