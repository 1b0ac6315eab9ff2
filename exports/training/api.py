from typing import Any

import django_filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from curation.access import RESEARCHERS, DatasetAPIView
from exports.models import RunStep, TrainingRun
from exports.training import options, services, tries
from exports.training.downloads import file_response
from pairveil.core.api import validated
from pairveil.core.errors import UserError

ONLY_FOR = {"tgap": {"methods", "seeds", "settings"}, "privlex": {"concepts", "trials"}}


class NewRunSerializer(serializers.Serializer[Any]):
    release = serializers.CharField(max_length=60)
    method = serializers.ChoiceField(TrainingRun.Method.choices)
    preset = serializers.ChoiceField(list(options.PRESET_CHOICES), required=False)
    model = serializers.CharField(max_length=300, required=False, allow_blank=True)
    methods = serializers.ListField(
        child=serializers.ChoiceField(list(options.FILTER_CHOICES)), required=False
    )
    seeds = serializers.ListField(child=serializers.IntegerField(), required=False)
    settings = serializers.DictField(required=False, help_text="Changes to TGAP's preset.")
    concepts = serializers.CharField(required=False, help_text="The text of a concept list's CSV.")
    trials = serializers.IntegerField(min_value=1, max_value=options.MOST_TRIALS, required=False)


class RunStepSerializer(serializers.ModelSerializer[RunStep]):
    state = serializers.CharField(source="job.state")
    stage = serializers.CharField(source="job.stage")
    done = serializers.IntegerField(source="job.done")
    total = serializers.IntegerField(source="job.total")
    error = serializers.CharField(source="job.error")

    class Meta:
        model = RunStep
        fields = ("seed", "job", "state", "stage", "done", "total", "error")


class RunSerializer(serializers.ModelSerializer[TrainingRun]):
    release = serializers.CharField(source="release.name")
    state = serializers.CharField(help_text="queued, running, done, failed or cancelled")
    records_erased = serializers.BooleanField()
    steps = RunStepSerializer(many=True)
    files = serializers.SerializerMethodField()

    class Meta:
        model = TrainingRun
        fields = (
            *("id", "release", "method", "options", "state", "steps", "figures", "files"),
            *("records_erased", "created_at", "finished_at"),
        )

    def get_files(self, run: TrainingRun) -> list[str]:
        return run.result.files if run.result else []


class NewTrySerializer(serializers.Serializer[Any]):
    method = serializers.CharField(max_length=60)
    photo = serializers.FileField()
    questions = serializers.ListField(child=serializers.CharField())


class TrySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    state = serializers.CharField(help_text="queued, running, done, failed or cancelled")
    error = serializers.CharField(allow_blank=True)
    result = serializers.JSONField(allow_null=True, help_text="Given once, and then deleted.")


class RunFilter(django_filters.FilterSet):
    release = django_filters.CharFilter("release__name")
    method = django_filters.ChoiceFilter(choices=TrainingRun.Method.choices)
    finished = django_filters.BooleanFilter("finished_at", "isnull", exclude=True)


class RunView(DatasetAPIView):
    roles = RESEARCHERS
    serializer_class = RunSerializer

    def run(self, run_id: int) -> TrainingRun:
        return get_object_or_404(services.runs_of(self.dataset), pk=run_id)

    def controlled(self, run_id: int) -> TrainingRun:
        services.require_control(run := self.run(run_id), self.user, self.role)
        return run

    def reply(self, run_id: int, status: int = 200) -> Response:
        return Response(RunSerializer(self.run(run_id)).data, status)


class Runs(RunView):
    queryset = TrainingRun.objects.none()
    filterset_class = RunFilter

    @extend_schema(operation_id="runs_list", responses=RunSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List training runs with their figures, newest first."""
        return self.paged(services.runs_of(self.dataset))

    @extend_schema(request=NewRunSerializer, responses={202: RunSerializer})
    def post(self, request: Request) -> Response:
        """Start a run. `methods`, `seeds` and `settings` are TGAP's; the last two, PrivLEX's."""
        given = validated(NewRunSerializer, request)
        for method, names in ONLY_FOR.items():
            if method != given["method"] and (stray := names & given.keys()):
                raise UserError(f"Only {method} takes this.", field=min(stray))
        release = self.dataset.releases.filter(name=given["release"]).first()
        if release is None:
            raise UserError("There is no release of this name.", field="release")
        run = services.start_run(release, given["method"], given, self.user, self.role)
        return self.reply(run.pk, 202)


class OneRun(RunView):
    def get(self, request: Request, run_id: int) -> Response:
        """A run's progress and, once it is done, its figures and the names of its files."""
        return self.reply(run_id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, run_id: int) -> Response:
        """Delete a run and its files. A researcher can delete only their own."""
        services.delete_run(self.controlled(run_id), self.user)
        return Response(status=204)


class CancelRun(RunView):
    @extend_schema(request=None)
    def post(self, request: Request, run_id: int) -> Response:
        """Stop a run. The seeds that have finished are kept for another try."""
        services.cancel_run(self.controlled(run_id))
        return self.reply(run_id)


class RetryRun(RunView):
    @extend_schema(request=None)
    def post(self, request: Request, run_id: int) -> Response:
        """Repeat the steps that stopped. After an erasure, the reply is a new run."""
        return self.reply(services.try_again(self.controlled(run_id), self.user).pk)


class RunFile(RunView):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, run_id: int, file: str) -> Any:
        """Download one of a finished run's files."""
        return file_response(self.run(run_id), file, self.user, inline=False)


class Tries(RunView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=NewTrySerializer, responses={202: TrySerializer})
    def post(self, request: Request, run_id: int) -> Response:
        """Try one of a finished run's filters on a photograph, which is not kept."""
        run, given = self.run(run_id), validated(NewTrySerializer, request)
        return Response(TrySerializer(tries.start_try(run, user=self.user, **given)).data, 202)


class OneTry(RunView):
    @extend_schema(responses=TrySerializer)
    def get(self, request: Request, run_id: int, job_id: int) -> Response:
        """Your own try. The first call after it is done has the result of `pairveil try`."""
        job = get_object_or_404(tries.tries_of(self.user), pk=job_id, args__run=self.run(run_id).pk)
        return Response(TrySerializer(job).data | {"result": tries.take_result(job)})
