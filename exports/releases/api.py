from typing import Any

import django_filters
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curation.access import RESEARCHERS, DatasetAPIView
from exports.models import Release
from exports.releases import comparison, downloads, services
from exports.releases.options import MAX_SEED, MAX_SEEDS, MAX_TEXT, PROFILES, Options
from pairveil.core.api import ErrorsSerializer, validated
from pairveil.core.errors import UserError

REFUSALS: dict[Any, Any] = {400: ErrorsSerializer, 409: ErrorsSerializer}
ZIP = {(200, "application/zip"): OpenApiTypes.BINARY, **REFUSALS}


class NewReleaseSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=60)
    profile = serializers.ChoiceField(PROFILES, required=False)
    images = serializers.BooleanField(required=False)
    include_ids = serializers.BooleanField(required=False)
    public_of = serializers.CharField(
        max_length=60, required=False, help_text="Make the public version of this release."
    )
    seeds = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=MAX_SEED),
        max_length=MAX_SEEDS,
        required=False,
    )
    validation = serializers.FloatField(min_value=0, max_value=1, required=False)
    test = serializers.FloatField(min_value=0, max_value=1, required=False)
    keep_sides_of = serializers.CharField(max_length=60, allow_blank=True, required=False)
    sources = serializers.ListField(child=serializers.CharField(max_length=100), required=False)
    attributes = serializers.ListField(child=serializers.CharField(max_length=100), required=False)
    min_certainty = serializers.IntegerField(min_value=0, max_value=5, required=False)
    inherited = serializers.BooleanField(required=False)
    creator = serializers.CharField(max_length=MAX_TEXT, allow_blank=True, required=False)
    url = serializers.CharField(max_length=MAX_TEXT, allow_blank=True, required=False)


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    ready = serializers.BooleanField(source="is_ready")
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    manifest = serializers.JSONField(source="summary", help_text="Without the list of files.")
    exposed_sources = serializers.SerializerMethodField(
        help_text="Private sources that this public release did not coarsen."
    )

    class Meta:
        model = Release
        fields = (
            *("name", "ready", "options", "created_at", "created_by", "job"),
            *("manifest", "exposed_sources"),
        )

    def get_exposed_sources(self, release: Release) -> list[str]:
        return services.exposed_sources(release)


class ReleaseFilter(django_filters.FilterSet):
    profile = django_filters.ChoiceFilter("options__profile", choices=[(p, p) for p in PROFILES])
    ready = django_filters.BooleanFilter("bundle", method="_ready")

    def _ready(self, releases: Any, name: str, ready: bool) -> Any:
        return releases.exclude(bundle="") if ready else releases.filter(bundle="")


class DifferenceSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text=", ".join(comparison.KINDS))
    record = serializers.IntegerField()
    id = serializers.CharField()
    field = serializers.CharField(allow_blank=True)
    old = serializers.CharField(allow_blank=True)
    new = serializers.CharField(allow_blank=True)


class ReleaseView(DatasetAPIView):
    roles = RESEARCHERS

    def release(self, name: str) -> Release:
        return get_object_or_404(self.dataset.releases, name=name)


class Releases(ReleaseView):
    queryset = Release.objects.none()
    serializer_class = ReleaseSerializer
    filterset_class = ReleaseFilter

    @extend_schema(operation_id="releases_list", responses=ReleaseSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The dataset's releases, newest first."""
        return self.paged(services.releases_of(self.dataset))

    @extend_schema(request=NewReleaseSerializer, responses={202: ReleaseSerializer, **REFUSALS})
    def post(self, request: Request) -> Response:
        """Start to freeze a release. Follow its `job`, or ask again until it is `ready`."""
        given = validated(NewReleaseSerializer, request)
        name = given.pop("name")
        release = services.start_export(self.dataset, name, Options.from_json(given), self.user)
        return Response(ReleaseSerializer(release).data, 202)


class OneRelease(ReleaseView):
    serializer_class = ReleaseSerializer

    def get(self, request: Request, name: str) -> Response:
        """A release and its figures."""
        return Response(ReleaseSerializer(self.release(name)).data)

    @extend_schema(responses={204: None, 409: ErrorsSerializer})
    def delete(self, request: Request, name: str) -> Response:
        """Delete a release. A researcher can delete only an unfinished one of their own."""
        release = self.release(name)
        services.require_may_delete(release, self.user, self.role)
        services.delete_release(release, self.user)
        return Response(status=204)


class Download(ReleaseView):
    @extend_schema(responses=ZIP)
    def get(self, request: Request, name: str) -> StreamingHttpResponse:
        """The release folder as a zip. Each download is logged."""
        return downloads.download(self.release(name), self.user)


class DownloadSplits(ReleaseView):
    @extend_schema(responses=ZIP)
    def get(self, request: Request, name: str) -> StreamingHttpResponse:
        """The split manifests alone, as a zip. Each download is logged."""
        return downloads.download(self.release(name), self.user, splits_only=True)


class Compare(ReleaseView):
    serializer_class = DifferenceSerializer
    filter_backends = []

    @extend_schema(
        parameters=[
            OpenApiParameter("with", str, required=True, description="The earlier release."),
            OpenApiParameter("kind", str, enum=list(comparison.KINDS)),
        ],
        responses={200: DifferenceSerializer(many=True), **REFUSALS},
    )
    def get(self, request: Request, name: str) -> Response:
        """What changed from an earlier release to this one."""
        later = self.release(name)
        other, kind = (request.query_params.get(key, "") for key in ("with", "kind"))
        if not other:
            raise UserError("Name the earlier release: ?with=NAME", field="with", code="required")
        if kind and kind not in comparison.KINDS:
            raise UserError(f"Choose from: {', '.join(comparison.KINDS)}.", field="kind")
        differences = comparison.compare(self.release(other), later)
        rows: Any = [each for each in differences if kind in ("", each.kind)]
        return self.paged(rows)
