"""Proposal runs, proposals and prompts over the API."""

from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.llm import costs, prompting, runs
from annotations.llm import serializers as shapes
from annotations.llm.views import known_agent
from annotations.models import Proposal, ProposalRun, RunItem
from curation.access import ADMINS, RESEARCHERS, DatasetAPIView
from pairveil.core.api import ErrorsSerializer, validated

_REFUSALS = {400: ErrorsSerializer, 409: ErrorsSerializer}
_RUN_REPLY = {200: shapes.ProposalRunSerializer} | _REFUSALS
_AGENT = OpenApiParameter("agent", str, "path", enum=Proposal.Agent.values)


class _RunView(DatasetAPIView):
    roles = RESEARCHERS
    serializer_class: Any = shapes.ProposalRunSerializer

    def find(self, run_id: int) -> ProposalRun:
        return get_object_or_404(runs.runs_of(self.dataset), pk=run_id)

    def controlled(self, run_id: int) -> ProposalRun:
        return runs.run_to_control(self.dataset, run_id, self.user, self.role)

    def show(self, run_id: int, status: int = 200) -> Response:
        return Response(shapes.ProposalRunSerializer(self.find(run_id)).data, status)


class Estimate(_RunView):
    @extend_schema(
        parameters=[shapes.ProposalOptionsSerializer],
        responses={200: shapes.ProposalEstimateSerializer, 400: ErrorsSerializer},
    )
    def get(self, request: Request) -> Response:
        """What a run with these options would send and cost."""
        options = shapes.ProposalOptionsSerializer(data=request.query_params)
        options.is_valid(raise_exception=True)
        return Response(asdict(costs.estimate(runs.plan(self.dataset, **options.validated_data))))


class Runs(ListModelMixin, _RunView):
    queryset = ProposalRun.objects.none()
    filterset_fields = ["model"]

    def get(self, request: Request) -> Response:
        """The dataset's proposal runs, newest first."""
        return self.paged(runs.runs_of(self.dataset))

    @extend_schema(
        request=shapes.ProposalOptionsSerializer,
        responses={201: shapes.ProposalRunSerializer} | _REFUSALS,
    )
    def post(self, request: Request) -> Response:
        """Start a run. 409 if no record waits, or none may go to the endpoint."""
        options = validated(shapes.ProposalOptionsSerializer, request)
        return self.show(runs.start(runs.plan(self.dataset, **options), self.user).pk, 201)


class Run(_RunView):
    def get(self, request: Request, run_id: int) -> Response:
        """A run's progress, tokens and cost."""
        return self.show(run_id)


class Pause(_RunView):
    @extend_schema(request=None, responses=_RUN_REPLY)
    def post(self, request: Request, run_id: int) -> Response:
        """Start no more calls. Those under way finish and are kept."""
        runs.pause(self.controlled(run_id))
        return self.show(run_id)


class Resume(_RunView):
    @extend_schema(request=shapes.ProposalResumeSerializer, responses=_RUN_REPLY)
    def post(self, request: Request, run_id: int) -> Response:
        """Go on with a paused run."""
        run = self.controlled(run_id)
        runs.resume(run, self.user, **validated(shapes.ProposalResumeSerializer, request))
        return self.show(run_id)


class Cancel(_RunView):
    @extend_schema(request=None, responses=_RUN_REPLY)
    def post(self, request: Request, run_id: int) -> Response:
        """End a run for good. Its proposals stay."""
        runs.cancel(self.controlled(run_id))
        return self.show(run_id)


class Failures(ListModelMixin, _RunView):
    serializer_class = shapes.ProposalFailureSerializer
    queryset = RunItem.objects.none()

    def get(self, request: Request, run_id: int) -> Response:
        """The records for which an agent gave nothing, and why."""
        return self.paged(runs.failures_of(self.find(run_id)))


class ProposalFilter(filters.FilterSet):
    source_id = filters.CharFilter("record__external_id")
    failed = filters.BooleanFilter("content", "isnull")

    class Meta:
        model = Proposal
        fields = ["agent", "model", "prompt_version"]


class Proposals(ListModelMixin, DatasetAPIView):
    roles = RESEARCHERS
    serializer_class = shapes.StoredProposalSerializer
    filterset_class = ProposalFilter
    queryset = Proposal.objects.none()

    def get(self, request: Request) -> Response:
        """Every proposal, with its model, prompt version and raw reply."""
        proposals = Proposal.objects.filter(record__dataset=self.dataset)
        return self.paged(proposals.select_related("record").order_by("pk"))


@extend_schema(parameters=[_AGENT])
class Prompt(DatasetAPIView):
    roles = ADMINS
    serializer_class = shapes.ProposalPromptSerializer

    def get(self, request: Request, agent: str) -> Response:
        """The prompt that a new run would use."""
        return Response(prompting.current_prompt(self.dataset, known_agent(agent)))

    @extend_schema(responses={200: shapes.ProposalPromptSerializer, 400: ErrorsSerializer})
    def put(self, request: Request, agent: str) -> Response:
        """Override a prompt for this dataset."""
        text = validated(shapes.ProposalPromptSerializer, request)["text"]
        prompting.save_prompt(self.dataset, known_agent(agent), text, self.user)
        return self.get(request, agent)
