from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from audits import evidence, planning
from audits.formats import FORMATS
from audits.lookups import revealed_seats
from audits.models import Audit, Item, Verdict
from audits.progress import progress
from audits.verdicts import MAX_COMMENT
from curation.models import Record

Serializer = serializers.Serializer[Any]


@extend_schema_field({"oneOf": [{"type": "integer", "minimum": 0}, {"enum": planning.WORDS}]})
class SizeField(serializers.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> Any:
        if data in planning.WORDS or (type(data) is int and data >= 0):
            return data
        raise serializers.ValidationError('Give a whole number, "all" or "auto".')


class NewAuditSerializer(Serializer):
    name = serializers.CharField()
    sample = serializers.DictField(
        child=SizeField(),
        required=False,
        help_text='A number, "all" or "auto" for each attribute. `target` alone sets the sizes.',
    )
    empty = serializers.DictField(
        child=SizeField(),
        required=False,
        help_text="The same for labels that were left empty, to find those that were missed.",
    )
    target = serializers.FloatField(default=None, allow_null=True, help_text="A fraction.")
    tolerate = serializers.IntegerField(default=0, min_value=0, max_value=planning.MAX_TOLERATED)
    seed = serializers.IntegerField(default=0)
    own_labels = serializers.BooleanField(default=False)
    dry_run = serializers.BooleanField(default=False, help_text="Only show the plan.")

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if not values.keys() & {"sample", "empty"} and values["target"] is None:
            raise serializers.ValidationError({"sample": "Give a sample, a target or both."})
        return values


class AuditPlanSerializer(Serializer):
    name = serializers.CharField()
    items = serializers.IntegerField()
    seed = serializers.IntegerField()
    attributes = serializers.DictField(child=serializers.DictField())
    empty = serializers.DictField(child=serializers.DictField(), required=False)
    warnings = serializers.ListField(child=serializers.CharField())


class AuditSerializer(serializers.ModelSerializer[Audit]):
    progress = serializers.SerializerMethodField()

    class Meta:
        model = Audit
        fields = ["name", "created_at", "seed", "target", "own_labels", "closed", "progress"]

    def get_progress(self, audit: Audit) -> dict[str, Any]:
        return progress(audit)


class AuditChangeSerializer(Serializer):
    closed = serializers.BooleanField(required=False)
    own_labels = serializers.BooleanField(required=False, help_text="It cannot be turned off.")


class AuditReportQuerySerializer(Serializer):
    format = serializers.ChoiceField(list(FORMATS), required=False, help_text="Send it as a file.")


class AuditRecordSerializer(serializers.ModelSerializer[Record]):
    source = serializers.CharField(source="source.name")  # type: ignore[assignment]
    source_id = serializers.CharField(source="external_id")
    comments = serializers.ListField(child=serializers.CharField())
    image = serializers.SerializerMethodField()
    high_risk = serializers.BooleanField(source="image.high_risk")

    class Meta:
        model = Record
        fields = ["id", "source", "source_id", "caption", "body", "comments", "image", "high_risk"]

    def get_image(self, record: Record) -> str:
        view = self.context["view"]
        return view.request.build_absolute_uri(evidence.image_url(record, view.dataset))


class AuditSeatSerializer(Serializer):
    seat = serializers.IntegerField()
    item = serializers.IntegerField()
    attribute = serializers.CharField()
    record = AuditRecordSerializer()
    label = serializers.DictField()  # type: ignore[assignment]
    inherited = serializers.BooleanField()
    rules = serializers.ListField(child=serializers.CharField())
    expires_at = serializers.DateTimeField()


class AuditDecisionSerializer(Serializer):
    verdict = serializers.ChoiceField(
        Verdict.values,
        error_messages={"invalid_choice": f"Choose from: {', '.join(Verdict.values)}."},
    )
    comment = serializers.CharField(
        default="", allow_blank=True, allow_null=True, max_length=MAX_COMMENT
    )

    def validate_comment(self, comment: str | None) -> str:
        return comment or ""


class AuditVerdictSerializer(AuditDecisionSerializer):
    revise = serializers.BooleanField(
        default=False, help_text="Replace your own verdict, while the item has an unfilled seat."
    )


class AuditReceiptSerializer(Serializer):
    seat = serializers.IntegerField()
    item = serializers.IntegerField()


class AuditItemSerializer(Serializer):
    id = serializers.IntegerField()
    attribute = serializers.CharField()
    basis = serializers.CharField()
    state = serializers.CharField(help_text="open, split, settled or withdrawn")
    seats_filled = serializers.IntegerField()
    record = AuditRecordSerializer(allow_null=True)
    verdict = serializers.CharField(allow_blank=True, help_text="The final one, once settled.")
    sent_back = serializers.BooleanField()


class RevealedSeatSerializer(Serializer):
    auditor = serializers.CharField(source="user.username")
    verdict = serializers.CharField()
    comment = serializers.CharField(allow_blank=True)


class AuditItemDetailSerializer(AuditItemSerializer):
    label = serializers.SerializerMethodField()  # type: ignore[assignment]
    verdicts = serializers.SerializerMethodField(help_text="Empty while a seat is unfilled.")
    decided_by = serializers.CharField(source="decided_by.username", allow_null=True)
    comment = serializers.CharField(allow_blank=True)

    def get_label(self, item: Item) -> dict[str, Any] | None:
        return evidence.label_for_auditors(item) if item.state == Item.State.OPEN else item.label

    @extend_schema_field(RevealedSeatSerializer(many=True))
    def get_verdicts(self, item: Item) -> Any:
        return RevealedSeatSerializer(revealed_seats(item), many=True).data
