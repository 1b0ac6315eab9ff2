from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.qualification import marks, standing
from curation.access import ADMINS, DatasetAPIView
from pairveil.core.api import ErrorsSerializer, validated

REFUSALS = dict.fromkeys((400, 404), ErrorsSerializer)
DECISIONS = {"pass": standing.admit, "retry": standing.restart}


class PracticeExplanationSerializer(s.Serializer[Any]):
    explanation = s.CharField(max_length=marks.MAX_EXPLANATION)


class PracticeRecordSerializer(PracticeExplanationSerializer):
    record = s.IntegerField(source="pk")
    source_id = s.CharField(source="record.external_id")
    paused = s.BooleanField(help_text="Its labels have changed or are in doubt, so nobody gets it.")


class PracticeStandingSerializer(s.Serializer[Any]):
    id = s.IntegerField(source="user.pk")
    name = s.CharField(source="user.username")
    state = s.CharField(help_text="practising, failed, passed, admitted or experienced.")
    attempt = s.IntegerField()
    answered = s.SerializerMethodField()
    score = s.FloatField(allow_null=True)

    def get_answered(self, person: standing.Standing) -> int:
        return len(person.answers)


class PracticeTermsSerializer(s.Serializer[Any]):
    required = s.BooleanField(required=False)  # type: ignore[assignment]
    pass_mark = s.FloatField(min_value=0, max_value=1, required=False)


class PracticeSerializer(PracticeTermsSerializer):
    records = PracticeRecordSerializer(many=True)
    people = PracticeStandingSerializer(many=True)


class PracticeDecisionSerializer(s.Serializer[Any]):
    decision = s.CharField(help_text="pass or retry.")

    def validate_decision(self, decision: str) -> str:
        if decision not in DECISIONS:
            raise s.ValidationError("Choose from: pass, retry.", "invalid_choice")
        return decision


class Practice(DatasetAPIView):
    roles = ADMINS

    @extend_schema(responses=PracticeSerializer)
    def get(self, request: Request) -> Response:
        """The terms, the practice records and each annotator's standing."""
        whole = {
            "required": bool(self.dataset.uses_practice),
            "pass_mark": self.dataset.pass_mark,
            "records": marks.listed(self.dataset),
            "people": standing.standings(self.dataset),
        }
        return Response(PracticeSerializer(whole).data)

    @extend_schema(request=PracticeTermsSerializer, responses={200: PracticeSerializer, **REFUSALS})
    def patch(self, request: Request) -> Response:
        """Require practice or not, and set the pass mark. Finished attempts keep their result."""
        standing.set_terms(self.dataset, self.user, **validated(PracticeTermsSerializer, request))
        return self.get(request)


class Mark(DatasetAPIView):
    roles = ADMINS

    @extend_schema(request=PracticeExplanationSerializer, responses={204: None, **REFUSALS})
    def put(self, request: Request, record_id: int) -> Response:
        """Use a reviewed record for practice, with this explanation of its present labels."""
        record = get_object_or_404(self.dataset.records, pk=record_id)
        explanation = validated(PracticeExplanationSerializer, request)["explanation"]
        marks.mark(record, explanation, self.user)
        return Response(status=204)

    @extend_schema(responses={204: None, **REFUSALS})
    def delete(self, request: Request, record_id: int) -> Response:
        """Stop using it. The record stays in the dataset."""
        marks.unmark(get_object_or_404(self.dataset.records, pk=record_id), self.user)
        return Response(status=204)


class Decide(DatasetAPIView):
    roles = ADMINS

    @extend_schema(
        request=PracticeDecisionSerializer, responses={200: PracticeStandingSerializer, **REFUSALS}
    )
    def post(self, request: Request, user_id: int) -> Response:
        """Pass an annotator, or give them a new attempt."""
        person = get_object_or_404(standing.annotators(self.dataset), user=user_id).user
        decide = DECISIONS[validated(PracticeDecisionSerializer, request)["decision"]]
        decide(self.dataset, person, self.user)
        return Response(PracticeStandingSerializer(standing.standing_of(self.dataset, person)).data)
