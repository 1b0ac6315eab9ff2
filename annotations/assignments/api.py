from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.assignments import assigning, workload
from annotations.assignments.forecast import forecast
from curation.access import ADMINS, MEMBERS, DatasetAPIView
from pairveil.core.api import ErrorsSerializer, validated

Shape = s.Serializer[Any]
REFUSALS = dict.fromkeys((400, 404), ErrorsSerializer)


def _reviews(help_text: str) -> s.IntegerField:
    limits: dict[str, Any] = {"min_value": 0, "max_value": assigning.MAX_REVIEWS}
    return s.IntegerField(required=False, allow_null=True, help_text=help_text, **limits)


class AssignmentSerializer(Shape):
    quota = _reviews("The most reviews that they may make, those so far included.")
    target = _reviews("The reviews to be made by the deadline, those so far included.")
    source = s.CharField(required=False, allow_null=True, allow_blank=True)  # type: ignore[assignment]
    filter = s.CharField(
        required=False,
        allow_blank=True,
        max_length=assigning.MAX_FILTER,
        help_text="A query string as `records` takes it, such as `metadata=batch=3`.",
    )


class WorkloadSerializer(Shape):
    id = s.IntegerField(source="user.pk")
    name = s.CharField(source="user.username")
    quota = s.IntegerField(source="assignment.quota", allow_null=True)
    target = s.IntegerField(source="assignment.target", allow_null=True)
    source = s.CharField(source="assignment.source.name", allow_null=True)  # type: ignore[assignment]
    filter = s.CharField(allow_blank=True)
    problem = s.CharField(allow_blank=True, help_text="Why the filter no longer finds anything.")
    in_queue = s.IntegerField(help_text="Waiting records that they may take, whatever the quota.")
    done = s.IntegerField()
    per_day = s.FloatField(source="pace")
    needed_per_day = s.IntegerField(allow_null=True)
    behind = s.BooleanField(source="is_behind")


class DeadlineSerializer(Shape):
    deadline = s.DateField(allow_null=True)


class AssignmentsSerializer(DeadlineSerializer):
    unassigned = s.IntegerField(help_text="Waiting records beyond all queues or quotas, at least.")
    people = WorkloadSerializer(many=True)


class SharingSerializer(Shape):
    people = s.ListField(
        child=s.CharField(), required=False, help_text="Names. By default, qualified annotators."
    )


class SharedSerializer(AssignmentsSerializer):
    unshared = s.IntegerField(help_text="Reviews for which these people had no room.")


class ForecastSerializer(DeadlineSerializer):
    reviews_left = s.IntegerField()
    per_day = s.FloatField(help_text="Over the last seven days.")
    finish = s.DateField(allow_null=True)
    needed_per_day = s.IntegerField(allow_null=True)
    late = s.BooleanField(source="is_late")


class AssignmentsView(DatasetAPIView):
    roles = ADMINS

    def whole(self) -> dict[str, Any]:
        team = workload.team(self.dataset)
        unassigned = workload.unassigned(self.dataset, team)
        return {"deadline": self.dataset.deadline, "unassigned": unassigned, "people": team}


class Assignments(AssignmentsView):
    @extend_schema(responses=AssignmentsSerializer)
    def get(self, request: Request) -> Response:
        """The deadline, and each annotator's and admin's assignment and progress."""
        return Response(AssignmentsSerializer(self.whole()).data)

    @extend_schema(
        operation_id="assignments_set_deadline",
        request=DeadlineSerializer,
        responses={200: AssignmentsSerializer, **REFUSALS},
    )
    def patch(self, request: Request) -> Response:
        """Set the deadline, or remove it with null."""
        deadline = validated(DeadlineSerializer, request)["deadline"]
        assigning.set_deadline(self.dataset, deadline, self.user)
        return self.get(request)


class Share(AssignmentsView):
    @extend_schema(request=SharingSerializer, responses={200: SharedSerializer, **REFUSALS})
    def post(self, request: Request) -> Response:
        """Divide the remaining reviews into targets, in place of all present ones."""
        names = validated(SharingSerializer, request).get("people")
        unshared = assigning.share_out(self.dataset, names, self.user)
        return Response(SharedSerializer(self.whole() | {"unshared": unshared}).data)


class Person(AssignmentsView):
    @extend_schema(request=AssignmentSerializer, responses={200: WorkloadSerializer, **REFUSALS})
    def patch(self, request: Request, user_id: int) -> Response:
        """Change one person's assignment. Null or blank lifts a limit."""
        member = get_object_or_404(workload.labellers(self.dataset), user=user_id)
        values = validated(AssignmentSerializer, request)
        assigning.assign(self.dataset, member.user, values, self.user)
        return Response(WorkloadSerializer(workload.of(self.dataset, member)).data)


class Forecast(DatasetAPIView):
    roles = MEMBERS

    @extend_schema(responses=ForecastSerializer)
    def get(self, request: Request) -> Response:
        """When review will end at the pace of the last week."""
        return Response(ForecastSerializer(forecast(self.dataset)).data)
