from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from curation.access import ADMINS, DatasetAPIView
from curation.images import groups
from curation.importing import serializers
from curation.importing.options import Options
from curation.importing.preview import Preview, preview
from curation.importing.source_terms import change_terms, sources_of
from curation.importing.uploads import confirm_upload, discard_upload, start_upload, waiting_files
from curation.importing.views import uploads_of
from curation.models import Source, Upload
from pairveil.core.api import validated
from pairveil.core.errors import UserError


class Uploads(DatasetAPIView):
    roles = ADMINS
    parser_classes = [MultiPartParser]
    serializer_class = serializers.UploadSerializer
    queryset = Upload.objects.none()
    filterset_fields = ["job__state"]

    @extend_schema(operation_id="imports_list", responses=serializers.UploadSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List uploads, newest first."""
        return self.paged(uploads_of(self.dataset))

    @extend_schema(
        request=serializers.NewUploadSerializer,
        responses={202: serializers.StartedUploadSerializer},
    )
    def post(self, request: Request) -> Response:
        """Upload files, and start the job that imports them, or wait with a preview."""
        sent = validated(serializers.NewUploadSerializer, request)
        files, wait = sent.pop("files"), sent.pop("preview", False)
        upload = start_upload(self.dataset, files, Options(**sent), self.user, wait=wait)
        reply = serializers.UploadSerializer(upload).data
        if wait:
            try:
                shown = _preview(upload, Options(**sent))
            except UserError:
                discard_upload(upload)
                raise
            reply["preview"] = serializers.PreviewSerializer(shown).data
        return Response(reply, 202)


def _preview(upload: Upload, options: Options) -> Preview:
    with waiting_files(upload) as paths:
        return preview(upload.dataset, paths, options)


def _options(upload: Upload, request: Request) -> Options:
    """Those that the upload came with, unless the request has others."""
    return Options(**upload.options | validated(serializers.ImportOptionsSerializer, request))


class OneUpload(DatasetAPIView):
    roles = ADMINS
    serializer_class = serializers.UploadReportSerializer

    def get(self, request: Request, upload_id: int) -> Response:
        """An upload's state and, once it is done, its counts, refused rows and what was unused."""
        upload = get_object_or_404(uploads_of(self.dataset).defer(None), pk=upload_id)
        return Response(self.get_serializer(upload).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, upload_id: int) -> Response:
        """Delete the files of an upload that waits for its confirmation."""
        discard_upload(get_object_or_404(uploads_of(self.dataset), pk=upload_id))
        return Response(status=204)


class UploadPreview(DatasetAPIView):
    roles = ADMINS

    @extend_schema(
        request=serializers.ImportOptionsSerializer, responses=serializers.PreviewSerializer
    )
    def post(self, request: Request, upload_id: int) -> Response:
        """Preview a waiting upload with other options. It stores nothing."""
        upload = get_object_or_404(uploads_of(self.dataset), pk=upload_id)
        shown = _preview(upload, _options(upload, request))
        return Response(serializers.PreviewSerializer(shown).data)


class UploadConfirmation(DatasetAPIView):
    roles = ADMINS

    @extend_schema(
        request=serializers.ImportOptionsSerializer, responses={202: serializers.UploadSerializer}
    )
    def post(self, request: Request, upload_id: int) -> Response:
        """Import a waiting upload. The same body again changes nothing."""
        upload = get_object_or_404(uploads_of(self.dataset), pk=upload_id)
        confirm_upload(upload, _options(upload, request))
        return Response(serializers.UploadSerializer(upload).data, 202)


class Sources(DatasetAPIView):
    roles = ADMINS
    serializer_class = serializers.SourceSerializer
    queryset = Source.objects.none()
    filterset_fields = ["name", "is_reddit", "allow_remote_llm", "is_public"]

    @extend_schema(operation_id="sources_list", responses=serializers.SourceSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the sources."""
        return self.paged(sources_of(self.dataset))


class OneSource(DatasetAPIView):
    roles = ADMINS
    serializer_class = serializers.SourceSerializer

    def get(self, request: Request, source_id: int) -> Response:
        """A source and its terms."""
        return Response(self.get_serializer(self._source(source_id)).data)

    def patch(self, request: Request, source_id: int) -> Response:
        """Change its basis, its licence, whether it may go to a remote LLM, or is public."""
        source = self._source(source_id)
        change_terms(source, validated(serializers.SourceSerializer, request), self.user)
        return Response(self.get_serializer(source).data)

    def _source(self, source_id: int) -> Source:
        return get_object_or_404(sources_of(self.dataset), pk=source_id)


class Duplicates(DatasetAPIView):
    roles = ADMINS
    filter_backends = []

    @extend_schema(
        parameters=[serializers.DuplicateKindSerializer],
        responses=serializers.DuplicateGroupSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        """List the groups of records that share a picture, largest first."""
        asked = serializers.DuplicateKindSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        kind = asked.validated_data["kind"]
        page = self.paginate_queryset(groups.groups(self.dataset, kind)) or []
        shown = groups.with_records(self.dataset, kind, page)
        return self.get_paginated_response(
            serializers.DuplicateGroupSerializer(shown, many=True).data
        )
