from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from curation.access import LABELLERS, DatasetAPIView
from pairveil.core.accounts.access_log import log_access
from pairveil.core.api import ErrorsSerializer
from pairveil.core.days import read_day
from pairveil.site.ledger import counting


class LedgerQuerySerializer(s.Serializer[Any]):
    since = s.CharField(required=False, allow_blank=True, help_text="The first day.")
    until = s.CharField(required=False, allow_blank=True, help_text="The last day, included.")
    format = s.ChoiceField(["json", "csv"], required=False)


class Ledger(DatasetAPIView):
    roles = LABELLERS

    @extend_schema(
        parameters=[LedgerQuerySerializer],
        responses={
            (200, "application/json"): OpenApiTypes.OBJECT,
            (200, "text/csv"): OpenApiTypes.STR,
            400: ErrorsSerializer,
        },
    )
    def get(self, request: Request) -> HttpResponse:
        """What `pairveil work` prints. An annotator gets their own, without `checks`."""
        query = LedgerQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        asked = query.validated_data
        since, until = (
            read_day(asked[name], name) if asked.get(name) else None for name in ("since", "until")
        )
        found = counting.ledger_for(self.dataset, self.user, self.role, since, until)
        if asked.get("format") != "csv":
            return Response(found)
        period = (f"-from-{since}" if since else "") + (f"-to-{until}" if until else "")
        file_name = f"work-{self.dataset.name}{period}.csv"
        log_access(self.user, self.dataset.pk, "downloaded the ledger", file_name)
        return HttpResponse(
            counting.as_csv(found),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, file_name)},
        )
