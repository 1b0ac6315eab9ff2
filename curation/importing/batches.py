"""Records that a script sends a batch at a time. They are imported at once, and no file is kept."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from curation.access import ADMINS, DatasetAPIView
from curation.importing.importer import import_rows
from curation.sources.given import rows_from
from pairveil.core.api import ErrorsSerializer, validated
from pairveil.core.errors import UserError

MAX_ROWS = 2000
# The largest image that is taken, in base64, and room for its text.
MAX_BYTES = 140_000_000


class BatchPlaceSerializer(s.Serializer[Any]):
    where = s.CharField()
    reason = s.CharField()


class BatchOutcomeSerializer(s.Serializer[Any]):
    created = s.IntegerField()
    updated = s.IntegerField()
    unchanged = s.IntegerField()
    refused = BatchPlaceSerializer(many=True)
    unused = BatchPlaceSerializer(many=True)
    breaks = BatchPlaceSerializer(many=True, help_text="Kept, although they break a rule.")


class RecordBatchSerializer(s.Serializer[Any]):
    records = s.FileField(
        help_text=f"JSONL in UTF-8: up to {MAX_ROWS:,} rows of a table, each image in base64."
    )
    source = s.CharField(max_length=100, default="", allow_blank=True)  # type: ignore[assignment]
    reviewed = s.BooleanField(default=False, help_text="Their labels are already reviewed.")
    first = s.IntegerField(min_value=1, default=1, help_text="The first row's number in the reply.")


class RecordBatch(DatasetAPIView):
    roles = ADMINS
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=RecordBatchSerializer,
        responses={200: BatchOutcomeSerializer, 400: ErrorsSerializer},
    )
    def post(self, request: Request) -> Response:
        """Import a batch of records now. The same again changes nothing."""
        sent = validated(RecordBatchSerializer, request)
        if sent["records"].size > MAX_BYTES:
            raise UserError(f"A batch may have {MAX_BYTES:,} bytes. Split it.", field="records")
        given = list(islice(_objects(sent["records"].file), MAX_ROWS + 1))
        if len(given) > MAX_ROWS:
            raise UserError(f"A batch may have {MAX_ROWS:,} rows. Split it.", field="records")
        rows = rows_from(
            given, source=sent["source"], scheme=self.dataset.scheme, first=sent["first"]
        )
        outcome = import_rows(
            self.dataset, rows, reviewed=sent["reviewed"], across_sources=not sent["source"]
        )
        return Response(outcome.as_dict())


def _objects(lines: IO[bytes]) -> Iterator[Any]:
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield json.loads(line, parse_constant=lambda _: None)
        except (ValueError, RecursionError):
            raise UserError(f"Line {number} is not valid JSON.", field="records") from None
