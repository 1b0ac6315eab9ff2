from typing import Any, cast

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.independent import disagreements, measuring
from annotations.models import Claim, Label, Review, Task
from annotations.quality.api import QualityRateSerializer
from annotations.review import serializers as shapes
from annotations.review.api import REFUSALS
from annotations.review.presenting import record_shown
from curation.access import ADMINS, RESEARCHERS, DatasetAPIView
from modeling.schema.labels import EMPTY
from pairveil.core.api import validated


class IndependentReviewSerializer(shapes.Shape):
    reviewer = s.CharField()
    given_at = s.DateTimeField()
    excluded_for = s.CharField(allow_blank=True)
    utility = shapes.ReviewUtilitySerializer(allow_null=True)
    labels = s.DictField(child=shapes.ReviewLabelSerializer())


class DisagreementSerializer(shapes.Shape):
    id = s.IntegerField()
    record = shapes.ReviewRecordSerializer()
    differs = s.ListField(child=s.CharField(), help_text="Attributes, utility or excluded_for.")
    reviews = IndependentReviewSerializer(many=True)

    def to_representation(self, task: Task) -> dict[str, Any]:
        found = disagreements.read(task)
        return {
            "id": task.pk,
            "record": record_shown(self.context["request"], task.dataset, task.record),
            "differs": found.differs,
            "reviews": [
                {
                    "reviewer": each.opinion.user.username,
                    "given_at": each.opinion.given_at,
                    "excluded_for": each.opinion.excluded_for,
                    "utility": each.utility or None,
                    "labels": each.labels,
                }
                for each in found.readings
            ],
        }


class SettlementExclusionSerializer(shapes.Shape):
    exclude_for = s.ChoiceField(
        Review.Exclusion.values,
        required=False,
        allow_blank=True,
        help_text="In place of a review body.",
        error_messages={"invalid_choice": f"Choose from: {', '.join(Review.Exclusion.values)}."},
    )


class SettlementSerializer(shapes.ReviewBodySerializer, SettlementExclusionSerializer):
    pass


class SettledSerializer(shapes.Shape):
    id = s.IntegerField()
    outcome = s.CharField()
    labels = s.DictField(child=shapes.ReviewLabelSerializer(), help_text="As they are stored.")


class AgreedSerializer(shapes.Shape):
    records = s.IntegerField()
    agreed = QualityRateSerializer(allow_null=True)


class AttributeAgreementSerializer(AgreedSerializer):
    alpha = s.FloatField(allow_null=True, help_text="Krippendorff's. None if all say the same.")
    interval = s.ListField(child=s.FloatField(), allow_null=True, help_text="Alpha's, at 95%.")


class PersonAgreementSerializer(AgreedSerializer):
    name = s.CharField()


class PairAgreementSerializer(AgreedSerializer):
    people = s.ListField(child=s.CharField())
    attributes = s.DictField(child=AttributeAgreementSerializer())


class AgreementSerializer(AgreedSerializer):
    attributes = s.DictField(child=AttributeAgreementSerializer())
    shared_proposal = s.IntegerField(help_text="Records on which several saw the proposal.")
    people = PersonAgreementSerializer(many=True)
    pairs = PairAgreementSerializer(many=True)


class Disagreements(DatasetAPIView):
    roles = ADMINS
    serializer_class = DisagreementSerializer
    filter_backends = ()

    @extend_schema(operation_id="disagreements_list", responses=DisagreementSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The records whose independent reviews differ, the oldest first."""
        return self.paged(disagreements.waiting(self.dataset))


class OneDisagreement(DatasetAPIView):
    roles = ADMINS
    serializer_class = DisagreementSerializer

    @extend_schema(responses={200: DisagreementSerializer, **REFUSALS})
    def get(self, request: Request, disagreement: int) -> Response:
        """One record's reviews, side by side."""
        return Response(
            self.get_serializer(disagreements.find(self.dataset, disagreement).task).data
        )

    @extend_schema(request=SettlementSerializer, responses={200: SettledSerializer, **REFUSALS})
    def post(self, request: Request, disagreement: int) -> Response:
        """Make a review body the label, or exclude the record. Another body later gives 409."""
        validated(SettlementExclusionSerializer, request)
        body = cast(dict[str, Any], request.data)
        claim = disagreements.settle(self.dataset, self.user, disagreement, body)
        stored = dict(Label.objects.filter(record=claim.record_id).values_list("attribute", "data"))
        names = self.dataset.scheme if claim.outcome == Claim.Outcome.SUBMITTED else ()
        labels = {name: stored.get(name, {"state": EMPTY}) for name in names}
        return Response({"id": disagreement, "outcome": claim.outcome, "labels": labels})


class Agreement(DatasetAPIView):
    roles = RESEARCHERS

    @extend_schema(responses=AgreementSerializer)
    def get(self, request: Request) -> Response:
        """What `pairveil agreement --json` prints."""
        return Response(measuring.agreement(self.dataset))
