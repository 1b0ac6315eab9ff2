from typing import Any, cast

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.generics import ListAPIView, get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.dataset_settings import HOURS_IN_A_YEAR, change_settings
from annotations.independent.seats import MOST_REVIEWS
from annotations.schemes import changing, sources
from annotations.schemes.api import ChoiceOfSchemeSerializer
from curation.access import ADMINS, RESEARCHERS, DatasetAPIView
from curation.datasets import may_create_datasets
from curation.models import Dataset, Membership, Role
from pairveil.core.accounts.models import AccessEvent, User
from pairveil.core.api import validated
from pairveil.core.jobs import services
from pairveil.core.jobs.models import Job
from pairveil.site.overview import counts, lookups


class DatasetSerializer(ChoiceOfSchemeSerializer):
    name = serializers.CharField(source="dataset.name", max_length=60)
    description = serializers.CharField(
        source="dataset.description", max_length=2000, allow_blank=True, default=""
    )
    role = serializers.ChoiceField(Role.choices, read_only=True)


class DatasetSettingsSerializer(serializers.Serializer[Any]):
    description = serializers.CharField(max_length=2000, allow_blank=True, required=False)
    income_scale = serializers.ChoiceField(Dataset.IncomeScale.choices, required=False)
    hours_per_year = serializers.IntegerField(
        min_value=1, max_value=HOURS_IN_A_YEAR, required=False
    )
    usd_per_unit = serializers.DictField(child=serializers.FloatField(), required=False)
    reviews_per_record = serializers.IntegerField(
        min_value=1, max_value=MOST_REVIEWS, required=False
    )
    independent_share = serializers.FloatField(
        required=False, help_text="From 0 to 1: the share of the records that get them all."
    )
    proposal_for_all = serializers.BooleanField(
        required=False, help_text="Later reviewers start from the proposal too."
    )


class JobSerializer(serializers.ModelSerializer[Job]):
    lacks_worker = serializers.BooleanField(help_text="It waits, and no worker serves its queue.")

    class Meta:
        model = Job
        fields = (
            *("id", "kind", "queue", "title", "state", "stage", "done", "total"),
            *("result", "error", "created_at", "finished_at", "lacks_worker"),
        )


class AccessEventSerializer(serializers.ModelSerializer[AccessEvent]):
    user = serializers.CharField(source="user.username", allow_null=True)

    class Meta:
        model = AccessEvent
        fields = ("id", "at", "user", "action", "detail")


class Datasets(ListAPIView[Membership]):
    """List your datasets."""

    serializer_class = DatasetSerializer

    def get_queryset(self) -> Any:
        mine = Membership.objects.filter(user=self.request.user.pk)
        return mine.select_related("dataset").order_by("dataset__name")

    def post(self, request: Request) -> Response:
        """Start a dataset, with you as its admin. It has the paper's scheme unless you give one."""
        user = cast(User, request.user)
        if not may_create_datasets(user):
            raise PermissionDenied("Only an admin of some dataset can start another.")
        body = validated(DatasetSerializer, request)
        chosen = sources.from_body(body)
        dataset = changing.start_dataset(**body["dataset"], admin=user, chosen=chosen)
        return Response(DatasetSerializer(dataset.memberships.get()).data, 201)


class Statistics(DatasetAPIView):
    roles = RESEARCHERS

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """What `pairveil stats --json` prints."""
        return Response(counts.statistics(self.dataset))


class Settings(DatasetAPIView):
    roles = ADMINS
    serializer_class = DatasetSettingsSerializer

    def get(self, request: Request) -> Response:
        """The dataset's description, and its settings for incomes and for independent reviews."""
        return Response(DatasetSettingsSerializer(self.dataset).data)

    def patch(self, request: Request) -> Response:
        """Change some of the settings."""
        change_settings(self.dataset, validated(DatasetSettingsSerializer, request), self.user)
        return self.get(request)


class AccessLog(DatasetAPIView):
    roles = ADMINS
    serializer_class = AccessEventSerializer
    queryset = AccessEvent.objects.none()
    filterset_class = lookups.EventFilter

    @extend_schema(responses=AccessEventSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Sign-ins, downloads, erasures and changes of access, newest first."""
        return self.paged(lookups.events_of(self.dataset))


class Jobs(DatasetAPIView):
    roles = RESEARCHERS
    serializer_class = JobSerializer
    queryset = Job.objects.none()
    filterset_fields = ["state", "queue", "kind"]

    @extend_schema(operation_id="jobs_list", responses=JobSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List background jobs, newest first."""
        return self.paged(lookups.jobs_of(self.dataset))


class OneJob(DatasetAPIView):
    roles = RESEARCHERS
    serializer_class = JobSerializer

    def get(self, request: Request, job_id: int) -> Response:
        """A job's progress, and its result or error."""
        job = get_object_or_404(lookups.jobs_of(self.dataset), pk=job_id)
        return Response(JobSerializer(job).data)


class CancelJob(DatasetAPIView):
    """Stop a job. A researcher can stop only their own."""

    roles = RESEARCHERS
    act = staticmethod(services.cancel)

    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: int) -> Response:
        controlled = lookups.jobs_controlled_by(self.user, self.role, self.dataset)
        job = get_object_or_404(controlled, pk=job_id)
        self.act(job)
        job.refresh_from_db()
        return Response(JobSerializer(job).data)


class RetryJob(CancelJob):
    """Run a failed or cancelled job again."""

    act = staticmethod(services.retry)
