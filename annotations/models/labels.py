"""What people decided. Written only by `labelling`, import, recall and a change of scheme."""

from typing import Any, Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from curation.models import Record
from modeling.schema.labels import CONCRETE, UNCERTAIN


class Review(models.Model):
    """A record's settled state. A record that nobody has settled has none."""

    class Exclusion(models.TextChoices):
        CORRUPT_IMAGE = "corrupt_image", "Corrupt image"
        AMBIGUOUS_ANSWER = "ambiguous_answer", "Ambiguous answer"
        UNCLEAR_SUBJECT = "unclear_subject", "Unclear subject"
        UNSUITABLE_CONTENT = "unsuitable_content", "Unsuitable content"
        MINOR = "minor", "Appears to be about a minor"

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="review")
    question = models.TextField(blank=True)
    answers = models.JSONField(default=list)
    # Why a question that drew a warning was kept.
    question_confirmed = models.TextField(blank=True)
    # Blank unless the record is excluded. An excluded record counts nowhere and is not exported.
    excluded_for = models.CharField(max_length=30, blank=True, choices=Exclusion)
    # None where it was imported as already reviewed.
    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    version = models.PositiveIntegerField(default=1)
    # The version of the dataset's scheme and guidelines that it was made under.
    scheme_version = models.PositiveIntegerField(default=1, db_default=1)
    # Attributes that the scheme gained since, or whose label no longer fits. Not known to be empty.
    unassessed = models.JSONField(default=list)
    # Attributes that it assessed and that left the scheme. They are not asked if they return.
    set_aside = models.JSONField(default=list)
    updated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"review of record {self.record_id}"


class LabelQuerySet(models.QuerySet["Label"]):
    def annotations(self, dataset_id: int) -> Self:
        """The dataset's labels that count: those of records that are not excluded."""
        return self.filter(
            record__dataset_id=dataset_id, record__review__excluded_for="", retired=False
        )

    def targets(self, dataset_id: int) -> Self:
        return self.annotations(dataset_id).filter(state=CONCRETE, awaits_correction=False)


class Label(models.Model):
    """An annotation. An attribute that was assessed as empty has no row."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="labels", db_index=False)
    attribute = models.CharField(max_length=40)
    # The whole label as `annotations.rules` cleaned it; the next three repeat it for queries.
    data = models.JSONField()
    state = models.CharField(max_length=10)
    value = models.TextField(blank=True)
    certainty = models.PositiveSmallIntegerField(default=0)

    # Imported as already reviewed, so without the evidence that the rules ask for.
    inherited = models.BooleanField(default=False)
    # The messages of the rules that an inherited label visibly breaks.
    breaks = models.JSONField(default=list)
    # It failed an audit, and is no target until it is changed, or someone else keeps it.
    awaits_correction = models.BooleanField(default=False)
    # It was submitted again with the answer that an audit rejected.
    kept = models.BooleanField(default=False)
    # Its attribute left the scheme, or it no longer fits that. It counts nowhere meanwhile.
    retired = models.BooleanField(default=False, db_default=False)
    written_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )

    objects = LabelQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["record", "attribute"], name="one_label_per_attribute"),
            models.CheckConstraint(
                condition=models.Q(state__in=[UNCERTAIN, CONCRETE]), name="label_is_not_empty"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.attribute} of record {self.record_id}"

    @classmethod
    def build(cls, record: Record, attribute: str, data: dict[str, Any], **fields: Any) -> Self:
        return cls(
            record=record,
            attribute=attribute,
            data=data,
            state=data["state"],
            value=data.get("value", ""),
            certainty=data.get("certainty", 0),
            **fields,
        )


class Vote(models.Model):
    """One person's view of whether a record's image is private."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="votes", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    private = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record", "user"], name="one_vote_each")]

    def __str__(self) -> str:
        return f"vote on record {self.record_id}"


class Change(models.Model):
    """One entry in a record's history. Never edited."""

    class Action(models.TextChoices):
        IMPORTED = "imported", "imported as reviewed"
        MENDED = "mended", "mended by an import"
        REVIEWED = "reviewed", "reviewed"
        INDEPENDENT = "independent", "reviewed independently"
        AMENDED = "amended", "amended"
        EXCLUDED = "excluded", "excluded"
        SENT_BACK = "sent_back", "sent back for correction"
        RECALLED = "recalled", "recalled for a new review"
        CORRECTED = "corrected", "corrected"
        KEPT = "kept", "kept what an audit rejected"
        FLAGGED = "flagged", "flagged for an admin"
        ANSWERED = "answered", "flag answered"
        VOTED = "voted", "voted"
        ASSESSED = "assessed", "assessed under a changed scheme"
        CARRIED = "carried", "carried into a new scheme"

    # Someone submitted the record's form.
    REVIEWING = (Action.REVIEWED, Action.AMENDED, Action.CORRECTED, Action.ASSESSED, Action.KEPT)
    # The keys of a mend: the record's own fields, and the labels of its imported proposal.
    AS_IMPORTED, AS_PROPOSED = "as imported", "as proposed"

    record = models.ForeignKey(Record, models.CASCADE, related_name="changes")
    action = models.CharField(max_length=12, choices=Action)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    # The version whose names and rules its labels follow. None where it holds no label.
    scheme_version = models.PositiveIntegerField(null=True)
    # Only what changed, keyed by attribute, "utility", "excluded_for" or "private".
    old = models.JSONField(default=dict)
    new = models.JSONField(default=dict)
    reason = models.TextField(blank=True)
    # The page of what caused it, such as an audit item.
    link = models.CharField(max_length=300, blank=True)

    def __str__(self) -> str:
        return f"record {self.record_id} {self.action}"
