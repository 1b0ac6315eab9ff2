"""The review API's bodies. The rules read a review body; its serializer only describes it."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from annotations.models import Review
from modeling.schema.fields import MAX_REGIONS
from modeling.schema.labels import STATES, SUBJECTS

Shape = s.Serializer[Any]
MAX_NOTE = 2000


class ReviewUtilitySerializer(Shape):
    question = s.CharField(allow_blank=True)
    answers = s.ListField(child=s.CharField())
    confirm = s.CharField(required=False, help_text="Why a warning does not apply.")


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "number"}]})
class ValueField(s.CharField):
    pass


class ReviewLabelSerializer(Shape):
    state = s.CharField(help_text=f"One of: {', '.join(STATES)}.")
    value = ValueField(
        required=False,
        help_text="The class, number or text. Separate several texts with semicolons.",
    )
    country = s.CharField(required=False, help_text="For a place name that could be in several.")
    amount = s.FloatField(required=False)
    amount_max = s.FloatField(required=False)
    currency = s.CharField(required=False)
    period = s.CharField(required=False, help_text="hour, day, week, fortnight, month or year.")
    subject = s.CharField(required=False, help_text=f"One of: {', '.join(SUBJECTS)}.")
    quote = s.CharField(required=False)
    note = s.CharField(required=False)
    regions = s.ListField(
        child=s.ListField(child=s.FloatField(min_value=0, max_value=1), min_length=4, max_length=4),
        required=False,
        max_length=MAX_REGIONS,
        help_text="Boxes of left, top, right and bottom, as fractions of the upright image.",
    )
    hardness = s.IntegerField(required=False, min_value=1, max_value=5)
    certainty = s.IntegerField(required=False, min_value=1, max_value=5)
    confirm = s.CharField(required=False, help_text="Why a warning does not apply.")


class ReviewBodySerializer(Shape):
    utility = ReviewUtilitySerializer()
    labels = s.DictField(
        child=ReviewLabelSerializer(), help_text="Every attribute of the dataset, and no other."
    )
    rules = s.CharField(required=False, help_text="From `feedback`; 409 if the rules have changed.")


class ReviewRecordSerializer(Shape):
    id = s.IntegerField()
    source_id = s.CharField()
    source = s.CharField()  # type: ignore[assignment]
    caption = s.CharField(allow_blank=True)
    body = s.CharField(allow_blank=True)
    comments = s.ListField(child=s.CharField())
    has_author = s.BooleanField()
    image = s.URLField()
    width = s.IntegerField()
    height = s.IntegerField()
    high_risk = s.BooleanField()
    metadata = s.DictField()


class ReviewFindingSerializer(Shape):
    field = s.CharField()
    code = s.CharField()
    message = s.CharField()
    severity = s.CharField(help_text="error, warning or notice.")
    confirmed = s.BooleanField()
    blocks = s.BooleanField()


class ReviewFeedbackSerializer(Shape):
    findings = ReviewFindingSerializer(many=True)
    labels = s.DictField(child=ReviewLabelSerializer(), help_text="As they would be stored.")
    quotes = s.DictField(help_text="Where each attribute's quote lies, in code points.")
    readings = s.DictField(
        help_text="By attribute: what its kind makes of it, as in the next three."
    )
    countries = s.DictField(child=s.CharField(), required=False, help_text="Of the first place.")
    income_in_quote = s.DictField(required=False, help_text="Of the first sum of money.")
    income_classes = s.ListField(child=s.CharField(), required=False)
    rules = s.CharField()
    scheme_version = s.IntegerField()


class ReviewProposerSerializer(Shape):
    model = s.CharField()
    score = s.FloatField(allow_null=True)


class ReviewNoteSerializer(Shape):
    kind = s.CharField(
        help_text="failure, flag, answer, excluded, correction, missed, kept, added, outdated, "
        "inherited or differs."
    )
    text = s.CharField(allow_blank=True)
    attribute = s.CharField(allow_blank=True)


class ReviewTaskSerializer(Shape):
    task = s.IntegerField()
    kind = s.CharField(
        help_text="first, correction, addition, practice, amendment, flag or settlement."
    )
    version = s.IntegerField()
    record = ReviewRecordSerializer()
    proposal = ReviewBodySerializer(allow_null=True)
    proposed_by = ReviewProposerSerializer(allow_null=True)
    unassessed = s.ListField(child=s.CharField(), help_text="Attributes added since its review.")
    form = ReviewBodySerializer(help_text="The proposal, the stored review or a blank form.")
    feedback = ReviewFeedbackSerializer()
    notes = ReviewNoteSerializer(many=True)
    vote = s.BooleanField(allow_null=True, help_text="The caller's own: true for private.")


class ReviewEndingSerializer(Shape):
    task = s.IntegerField()
    outcome = s.CharField()
    kept = s.ListField(
        child=s.CharField(),
        required=False,
        help_text="Rejected labels that their writer kept, and that wait for someone else.",
    )
    lesson = s.DictField(
        required=False,
        help_text="After practice: the `labels` beside the settled ones, the `explanation`, and "
        "the newcomer's `state` and `progress`.",
    )


class ReviewFilterSerializer(Shape):
    source = s.CharField(required=False, allow_blank=True)  # type: ignore[assignment]


class ReviewPreloadSerializer(Shape):
    image = s.URLField()


class ReviewQueueSerializer(Shape):
    waiting = s.IntegerField()
    skipped = s.IntegerField()
    unfinished = s.ListField(child=s.IntegerField(), help_text="Records begun and not ended.")
    terms = s.CharField(required=False, help_text="The caller's practice or assignment, in words.")


class ReviewOpenSerializer(Shape):
    record = s.IntegerField(min_value=1, max_value=2**63 - 1)
    back = s.BooleanField(default=False, help_text="The record comes from `review/recent`.")


class ReviewExclusionSerializer(Shape):
    reason = s.ChoiceField(
        Review.Exclusion.choices,
        error_messages={"invalid_choice": f"Choose from: {', '.join(Review.Exclusion.values)}."},
    )


class ReviewFlaggingSerializer(Shape):
    reason = s.CharField(max_length=MAX_NOTE)


class ReviewReportSerializer(Shape):
    reason = s.CharField(max_length=MAX_NOTE, allow_blank=True, default="")
    minor = s.BooleanField(default=False, help_text="It appears to be about a minor.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs["reason"] and not attrs["minor"]:
            raise s.ValidationError({"reason": "Say what an admin should look at."})
        return attrs


class ReviewVoteSerializer(Shape):
    private = s.BooleanField()


class RecentReviewSerializer(Shape):
    record = s.IntegerField(source="record_id")
    source_id = s.CharField()
    updated_at = s.DateTimeField()


class ReviewFlagSerializer(Shape):
    id = s.IntegerField()
    record = s.IntegerField(source="record_id")
    source_id = s.CharField(source="record.external_id")
    reason = s.CharField()
    minor = s.BooleanField()
    planted = s.CharField(help_text="If it was raised on a check, the attribute that was wrong.")
    flagged_by = s.CharField()
    flagged_at = s.DateTimeField()


class ReviewResolutionSerializer(Shape):
    note = s.CharField(max_length=MAX_NOTE, allow_blank=True, default="")
    exclude_for = s.CharField(
        allow_blank=True, default="", help_text=f"One of: {', '.join(Review.Exclusion.values)}."
    )
