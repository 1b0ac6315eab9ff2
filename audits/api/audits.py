"""Calls on audits as a whole."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from audits import lifecycle, planning
from audits.api import serializers
from audits.formats import FORMATS
from audits.lookups import audit_or_404
from audits.models import Audit
from audits.report import audit_report
from curation.access import ADMINS, MEMBERS, RESEARCHERS, DatasetAPIView, require
from pairveil.core.accounts.access_log import log_access
from pairveil.core.api import ErrorsSerializer, validated
from pairveil.core.errors import Conflict

REFUSALS = {400: ErrorsSerializer, 409: ErrorsSerializer}


class Audits(DatasetAPIView):
    roles = MEMBERS
    queryset = Audit.objects.none()
    serializer_class = serializers.AuditSerializer
    filterset_fields = ["closed"]

    @extend_schema(operation_id="audits_list", responses=serializers.AuditSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The dataset's audits, newest first."""
        return self.paged(self.dataset.audits.order_by("-pk"))

    @extend_schema(
        request=serializers.NewAuditSerializer,
        responses={**dict.fromkeys((200, 201), serializers.AuditPlanSerializer), **REFUSALS},
    )
    def post(self, request: Request) -> Response:
        """Freeze a sample, or with `dry_run` only plan one. For admins."""
        require(self.role, ADMINS)
        given = validated(serializers.NewAuditSerializer, request)
        sizes, empty = given.get("sample", {}), given.get("empty")
        if "sample" not in given and not empty and given["target"] is not None:
            sizes = planning.sizes_for_target(self.dataset, given["target"], given["tolerate"])
        options = {name: given[name] for name in ("seed", "target", "tolerate", "own_labels")}
        plan = planning.plan_audit(self.dataset, sizes, empty=empty, **options)
        if not given["dry_run"]:
            lifecycle.create_audit(given["name"], plan, self.user)
        return Response({"name": given["name"], **plan.summary()}, 200 if given["dry_run"] else 201)


class OneAudit(DatasetAPIView):
    roles = MEMBERS
    serializer_class = serializers.AuditSerializer

    def get(self, request: Request, name: str) -> Response:
        """An audit and its progress."""
        return Response(self.get_serializer(audit_or_404(self.dataset, name)).data)

    @extend_schema(
        request=serializers.AuditChangeSerializer,
        responses={200: serializers.AuditSerializer, **REFUSALS},
    )
    def patch(self, request: Request, name: str) -> Response:
        """Close or reopen it, or let people audit their own labels. For admins."""
        require(self.role, ADMINS)
        audit = audit_or_404(self.dataset, name)
        given = validated(serializers.AuditChangeSerializer, request)
        if audit.own_labels and given.get("own_labels") is False:
            raise Conflict("Own labels were allowed, and that stays on record.", field="own_labels")
        if given.get("own_labels"):
            lifecycle.allow_own_labels(audit, self.user)
        lifecycle.set_closed(audit, given.get("closed", audit.closed), self.user)
        return Response(self.get_serializer(audit).data)

    @extend_schema(responses={204: None, 409: ErrorsSerializer})
    def delete(self, request: Request, name: str) -> Response:
        """Delete an audit that has no verdicts yet. For admins."""
        require(self.role, ADMINS)
        lifecycle.delete_audit(audit_or_404(self.dataset, name), self.user)
        return Response(status=204)


class Report(DatasetAPIView):
    roles = RESEARCHERS

    @extend_schema(
        parameters=[serializers.AuditReportQuerySerializer],
        responses={
            **{(200, each.content_type): OpenApiTypes.STR for each in FORMATS.values()},
            (200, "application/json"): OpenApiTypes.OBJECT,
            400: ErrorsSerializer,
        },
    )
    def get(self, request: Request, name: str) -> HttpResponse:
        """What `pairveil audit report` prints."""
        audit = audit_or_404(self.dataset, name)
        asked = serializers.AuditReportQuerySerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        if not asked.validated_data:
            return Response(audit_report(audit))
        kind = FORMATS[asked.validated_data["format"]]
        file_name = f"audit-{audit.name}.{kind.extension}"
        log_access(self.user, self.dataset.pk, "downloaded an audit report", file_name)
        return HttpResponse(
            kind.write(audit_report(audit)),
            content_type=f"{kind.content_type}; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, file_name)},
        )
