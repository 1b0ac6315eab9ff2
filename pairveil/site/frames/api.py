from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from audits.lookups import audit_or_404
from curation.access import RESEARCHERS, DatasetAPIView
from pairveil.core.accounts.access_log import log_access
from pairveil.core.api import ErrorsSerializer
from pairveil.site.frames import tables

MAX_LIMIT = 5000


class FrameSerializer(s.Serializer[Any]):
    columns = s.ListField(child=s.CharField())
    rows = s.ListField(child=s.ListField())
    next = s.IntegerField(allow_null=True, help_text="The next page's `after`. Null on the last.")


class FrameQuerySerializer(s.Serializer[Any]):
    after = s.IntegerField(min_value=0, max_value=2**63 - 1, default=0)
    limit = s.IntegerField(min_value=1, max_value=MAX_LIMIT, default=MAX_LIMIT)


class LabelsQuerySerializer(FrameQuerySerializer):
    empty = s.BooleanField(default=False, help_text="Also attributes that were found empty.")


class VerdictsQuerySerializer(FrameQuerySerializer):
    audit = s.CharField(required=False, max_length=60, help_text="Only this audit's.")


REPLIES = {200: FrameSerializer, 400: ErrorsSerializer}


class _Frame(DatasetAPIView):
    roles = RESEARCHERS

    def asked(self, kind: type[FrameQuerySerializer]) -> dict[str, Any]:
        query = kind(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        return dict(query.validated_data)

    def logged(self, what: str, page: tables.Page) -> Response:
        log_access(self.user, self.dataset.pk, f"downloaded {what}", f"{len(page.rows):,} rows")
        return Response(page._asdict())


class Labels(_Frame):
    @extend_schema(parameters=[LabelsQuerySerializer], responses=REPLIES)
    def get(self, request: Request) -> Response:
        """The labels of `limit` reviewed records that are not excluded. Each page is logged."""
        page = tables.labels(self.dataset, **self.asked(LabelsQuerySerializer))
        return self.logged("labels", page)


class History(_Frame):
    @extend_schema(parameters=[FrameQuerySerializer], responses=REPLIES)
    def get(self, request: Request) -> Response:
        """Who changed what, oldest first, with a row for each field. Each page is logged."""
        page = tables.history(self.dataset, **self.asked(FrameQuerySerializer))
        return self.logged("the history", page)


class Verdicts(_Frame):
    @extend_schema(parameters=[VerdictsQuerySerializer], responses=REPLIES)
    def get(self, request: Request) -> Response:
        """The verdicts on items that have all three. Each page is logged."""
        asked = self.asked(VerdictsQuerySerializer)
        if "audit" in asked:
            asked["audit"] = audit_or_404(self.dataset, asked["audit"]).pk
        return self.logged("verdicts", tables.verdicts(self.dataset, **asked))


class Progress(_Frame):
    @extend_schema(responses=FrameSerializer)
    def get(self, request: Request) -> Response:
        """How far each source's records have come."""
        return Response(tables.progress(self.dataset)._asdict())
