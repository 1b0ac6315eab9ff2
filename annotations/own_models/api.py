from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.own_models.adding import add_proposals
from annotations.own_models.reading import MAX_MODEL
from curation.access import RESEARCHERS, DatasetAPIView
from curation.importing.batches import MAX_ROWS, BatchOutcomeSerializer
from curation.sources.items import Fields, Item
from pairveil.core.api import ErrorsSerializer, validated


class ProposalBatchSerializer(s.Serializer[Any]):
    proposals = s.ListField(
        child=s.DictField(),
        max_length=MAX_ROWS,
        help_text="Each has `id`, and `labels` or `utility` as in a review. "
        "It may have `source`, `model` and `score`.",
    )
    model = s.CharField(max_length=MAX_MODEL, default="", allow_blank=True)
    source = s.CharField(max_length=100, default="", allow_blank=True)  # type: ignore[assignment]
    first = s.IntegerField(min_value=1, default=1, help_text="The first row's number in the reply.")


class ProposalBatch(DatasetAPIView):
    roles = RESEARCHERS

    @extend_schema(
        request=ProposalBatchSerializer,
        responses={200: BatchOutcomeSerializer, 400: ErrorsSerializer},
    )
    def post(self, request: Request) -> Response:
        """Add your own model's proposals to records that exist. The same again adds nothing."""
        sent = validated(ProposalBatchSerializer, request)
        numbered = enumerate(sent.pop("proposals"), sent.pop("first"))
        rows = (Item(f"proposal {number}", Fields(row)) for number, row in numbered)
        return Response(add_proposals(self.dataset, rows, by=self.user, **sent))
