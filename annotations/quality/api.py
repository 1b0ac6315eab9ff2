from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.quality.measuring import measure
from annotations.quality.shares import MOST, set_shares
from curation.access import ADMINS, DatasetAPIView
from pairveil.core.api import ErrorsSerializer, validated


class QualityEstimateSerializer(s.Serializer[Any]):
    value = s.FloatField()
    low = s.FloatField(allow_null=True, help_text="The ends of the 95% interval.")
    high = s.FloatField(allow_null=True)


class QualityRateSerializer(QualityEstimateSerializer):
    hits = s.IntegerField()
    trials = s.IntegerField()


class QualityProposalsSerializer(s.Serializer[Any]):
    model = s.CharField(allow_blank=True)
    prompt_version = s.CharField(allow_blank=True)
    attribute = s.CharField()
    reviewed = s.IntegerField()
    accepted = QualityRateSerializer()
    edited = QualityRateSerializer()
    rejected = QualityRateSerializer()


class QualityAgreementSerializer(s.Serializer[Any]):
    attribute = s.CharField()
    shown = QualityRateSerializer(allow_null=True)
    hidden = QualityRateSerializer(allow_null=True)
    difference = QualityEstimateSerializer(allow_null=True)


class QualityReviewerSerializer(s.Serializer[Any]):
    name = s.CharField()
    reviews = s.IntegerField()
    seconds = QualityEstimateSerializer(allow_null=True, help_text="The median for one review.")
    caught = QualityRateSerializer(allow_null=True, help_text="Of all the checks that they met.")
    passed_on = s.IntegerField(help_text="The checks that they flagged, excluded or skipped.")


class QualityModelSerializer(s.Serializer[Any]):
    attribute = s.CharField()
    model = s.CharField()
    prompt_version = s.CharField(allow_blank=True)
    anchor = s.CharField(
        help_text="Whose proposal the reviewer saw: none, this, other, or unknown if inherited."
    )
    agreement = QualityRateSerializer()
    precision = QualityRateSerializer(allow_null=True, help_text="Of its concrete labels.")
    recall = QualityRateSerializer(allow_null=True, help_text="Of the settled concrete labels.")


class QualitySerializer(s.Serializer[Any]):
    proposals = QualityProposalsSerializer(many=True)
    agreement = QualityAgreementSerializer(many=True)
    reviewers = QualityReviewerSerializer(many=True)
    models = QualityModelSerializer(many=True)


class QualitySharesSerializer(s.Serializer[Any]):
    hidden_share = s.FloatField(required=False, min_value=0, max_value=MOST["hidden_share"])
    check_share = s.FloatField(required=False, min_value=0, max_value=MOST["check_share"])


class Figures(DatasetAPIView):
    roles = ADMINS

    @extend_schema(responses=QualitySerializer)
    def get(self, request: Request) -> Response:
        """The quality page's figures. Rates are fractions."""
        return Response(QualitySerializer(measure(self.dataset)).data)


class Shares(DatasetAPIView):
    roles = ADMINS

    @extend_schema(responses=QualitySharesSerializer)
    def get(self, request: Request) -> Response:
        """The shares of hidden proposals and of planted checks."""
        return Response(QualitySharesSerializer(self.dataset).data)

    @extend_schema(
        request=QualitySharesSerializer,
        responses={200: QualitySharesSerializer, 400: ErrorsSerializer},
    )
    def patch(self, request: Request) -> Response:
        """Change either share."""
        set_shares(self.dataset, **validated(QualitySharesSerializer, request))
        return self.get(request)
