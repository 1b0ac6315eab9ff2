from functools import partial
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotations.browse.details import details
from annotations.browse.filters import PagedRecordFilters, RecordFilters, matching
from annotations.browse.paging import page_of
from annotations.browse.summaries import summaries
from curation.access import RESEARCHERS, DatasetAPIView
from curation.models import Dataset
from pairveil.core.api import ErrorsSerializer


def _texts() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


# These describe the replies. The replies themselves are built as plain data, which is faster.
class LabelSummarySerializer(serializers.Serializer[Any]):
    attribute = serializers.CharField()
    state = serializers.CharField()
    value = serializers.CharField()
    inherited = serializers.BooleanField()
    breaks = _texts()
    awaits_correction = serializers.BooleanField()


class WholeLabelSerializer(LabelSummarySerializer):
    data = serializers.DictField(help_text="As in a review body.")  # type: ignore[assignment]
    written_by = serializers.CharField(allow_null=True)


class RecordSummarySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    source = serializers.CharField()  # type: ignore[assignment]
    source_id = serializers.CharField()
    caption = serializers.CharField()
    question = serializers.CharField()
    image = serializers.CharField(help_text="A URL that takes the same token.")
    high_risk = serializers.BooleanField()
    status = serializers.CharField()
    private = serializers.BooleanField(allow_null=True)
    labels = LabelSummarySerializer(many=True)


class ProvenanceSerializer(serializers.Serializer[Any]):
    origin = serializers.CharField()
    where = serializers.CharField()
    imported_at = serializers.DateTimeField()
    subreddit = serializers.CharField()
    permalink = serializers.CharField()
    licence = serializers.CharField()
    image_sha256 = serializers.CharField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()


class RecordProposalSerializer(serializers.Serializer[Any]):
    agent = serializers.CharField()
    model = serializers.CharField()
    prompt_version = serializers.CharField()
    content = serializers.DictField(allow_null=True)
    failure = serializers.CharField()
    created_at = serializers.DateTimeField()


class HistoryEntrySerializer(serializers.Serializer[Any]):
    user = serializers.CharField(allow_null=True)
    at = serializers.DateTimeField()
    action = serializers.CharField()
    old = serializers.DictField()
    new = serializers.DictField()
    reason = serializers.CharField()
    link = serializers.CharField()
    scheme_version = serializers.IntegerField(allow_null=True)


class RecordDetailSerializer(RecordSummarySerializer):
    body = serializers.CharField()
    comments = _texts()
    answers = _texts()
    excluded_for = serializers.CharField()
    reviewer = serializers.CharField(allow_null=True)
    labels = WholeLabelSerializer(many=True)
    unassessed = serializers.ListField(
        child=serializers.CharField(), help_text="Attributes that are not known to be empty."
    )
    retired_labels = serializers.DictField(
        help_text="Kept from earlier schemes. They count nowhere."
    )
    scheme_version = serializers.IntegerField(allow_null=True, help_text="That of its review.")
    metadata = serializers.DictField(help_text="The source's other fields.")
    provenance = ProvenanceSerializer()
    proposals = RecordProposalSerializer(many=True)
    history = HistoryEntrySerializer(many=True)
    related = RecordSummarySerializer(many=True, help_text="Of the same post or picture.")
    explanation = serializers.DictField(allow_null=True, help_text="From PrivLEX, once scored.")


class RecordPageSerializer(serializers.Serializer[Any]):
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    results = RecordSummarySerializer(many=True)


class RecordCountSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()


class Records(DatasetAPIView):
    roles = RESEARCHERS

    @extend_schema(
        operation_id="records_list",
        parameters=[PagedRecordFilters],
        responses={200: RecordPageSerializer, 400: ErrorsSerializer},
    )
    def get(self, request: Request) -> Response:
        """List records, oldest first. `records/count` says how many there are in all."""
        chosen = _checked(PagedRecordFilters, request, self.dataset)
        page = page_of(matching(self.dataset, chosen), chosen["page"], chosen["page_size"])
        rows = summaries(self.dataset, page.record_ids)
        to_page = partial(replace_query_param, request.build_absolute_uri(), "page")
        return Response(
            {
                "next": to_page(page.number + 1) if page.has_next else None,
                "previous": to_page(page.number - 1) if page.number > 1 else None,
                "results": [_with_whole_url(request, row) for row in rows],
            }
        )


class RecordCount(DatasetAPIView):
    roles = RESEARCHERS

    @extend_schema(
        parameters=[RecordFilters], responses={200: RecordCountSerializer, 400: ErrorsSerializer}
    )
    def get(self, request: Request) -> Response:
        """How many records pass the filters."""
        chosen = _checked(RecordFilters, request, self.dataset)
        return Response({"count": matching(self.dataset, chosen).count()})


class OneRecord(DatasetAPIView):
    roles = RESEARCHERS

    @extend_schema(responses=RecordDetailSerializer)
    def get(self, request: Request, record_id: int) -> Response:
        """A record with its provenance, labels, proposals and history."""
        record = get_object_or_404(self.dataset.records, pk=record_id)
        known = details(self.dataset, record, self.user, self.role)
        known["related"] = [_with_whole_url(request, row) for row in known["related"]]
        return Response(_with_whole_url(request, known))


def _checked(kind: type[RecordFilters], request: Request, dataset: Dataset) -> dict[str, Any]:
    filters = kind.of(request.query_params, dataset)
    filters.is_valid(raise_exception=True)
    return dict(filters.validated_data)


def _with_whole_url(request: Request, row: dict[str, Any]) -> dict[str, Any]:
    return row | {"image": request.build_absolute_uri(row["image"])}
