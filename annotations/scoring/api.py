import json
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Scoring
from annotations.scoring import services
from curation.access import ADMINS, RESEARCHERS, DatasetAPIView, require
from pairveil.core.api import validated


class QueueOrderSerializer(serializers.Serializer[Any]):
    queue_order = serializers.ChoiceField(Scoring.Order.choices)


class NewScoringSerializer(serializers.Serializer[Any]):
    run = serializers.IntegerField(
        required=False, min_value=1, max_value=2**53, help_text="A finished PrivLEX run."
    )
    model_file = serializers.DictField(required=False, help_text="What a model.json holds.")
    encoder = serializers.CharField(required=False, max_length=300, allow_blank=True)
    queue_order = serializers.ChoiceField(Scoring.Order.choices, required=False)


class ScoringSerializer(serializers.ModelSerializer[Scoring]):
    class Meta:
        model = Scoring
        fields = ("title", "encoder", "thresholds", "queue_order", "created_at")


class ScoringStatusSerializer(serializers.Serializer[Any]):
    scoring = ScoringSerializer(allow_null=True)
    job = serializers.IntegerField(source="job.pk", allow_null=True)
    images = serializers.IntegerField()
    scored = serializers.IntegerField()
    earlier = serializers.IntegerField(help_text="Images that still have an earlier score.")
    unreadable = serializers.IntegerField()
    blurred = serializers.IntegerField()


class DatasetScoring(DatasetAPIView):
    roles = RESEARCHERS
    serializer_class = ScoringStatusSerializer

    def get(self, request: Request, status: int = 200) -> Response:
        """What the dataset is scored with, and how far that has come."""
        return Response(ScoringStatusSerializer(services.status(self.dataset)).data, status)

    @extend_schema(request=NewScoringSerializer, responses={202: ScoringStatusSerializer})
    def post(self, request: Request) -> Response:
        """Score every image with a run's model, a model file, or else with concepts alone.

        A researcher can give only `run`, and only a run of their own.
        """
        chosen = validated(NewScoringSerializer, request)
        if chosen.keys() != {"run"}:
            require(self.role, ADMINS)
        if "model_file" in chosen:
            chosen["model_file"] = json.dumps(chosen["model_file"]).encode()
        services.start_scoring(self.dataset, self.user, self.role, **chosen)
        return self.get(request, 202)

    @extend_schema(request=QueueOrderSerializer)
    def patch(self, request: Request) -> Response:
        """Change the order of the review queue."""
        require(self.role, ADMINS)
        order = validated(QueueOrderSerializer, request)["queue_order"]
        services.set_queue_order(self.dataset, order)
        return self.get(request)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Remove the scores, the blurring and the order that came from them."""
        require(self.role, ADMINS)
        services.remove_scoring(self.dataset, self.user)
        return Response(status=204)
