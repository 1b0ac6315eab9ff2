from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.schemes import changing, sources, versions
from curation.access import ADMINS, MEMBERS, DatasetAPIView, require
from modeling.schema.fields import shown
from modeling.schema.scheme import PRESETS
from pairveil.core.api import validated
from pairveil.core.errors import UserError


class ChoiceOfSchemeSerializer(serializers.Serializer[Any]):
    """A field that is not known is refused, since a scheme must never be half taken."""

    preset = serializers.CharField(required=False, write_only=True, help_text=" or ".join(PRESETS))
    toml = serializers.CharField(
        required=False, write_only=True, trim_whitespace=False, help_text="A scheme file's text."
    )
    attributes = serializers.DictField(
        required=False, write_only=True, help_text="By name and in order, as in a scheme file."
    )
    guidelines = serializers.CharField(required=False, write_only=True, allow_blank=True)
    languages = serializers.ListField(
        child=serializers.CharField(), required=False, write_only=True
    )

    def to_internal_value(self, data: Any) -> Any:
        if unknown := [key for key in data if key not in self.fields][:10]:
            message = f"There is no such field. The fields are: {', '.join(self.fields)}."
            raise serializers.ValidationError(
                {shown(key): [message] for key in unknown}, "unknown_field"
            )
        return super().to_internal_value(data)


class SchemeChangeSerializer(ChoiceOfSchemeSerializer):
    version = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=2**31 - 1,
        help_text="The version that you edited. If there is a newer one, the reply is 409.",
    )
    renames = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text='Such as {"job": "occupation", "job.medic": "nurse"}.',
    )
    dry_run = serializers.BooleanField(default=False)
    confirm = serializers.BooleanField(
        default=False, help_text="Without it, a change that touches stored labels gets 409."
    )


class SchemeSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    guidelines = serializers.CharField(allow_blank=True)
    languages = serializers.ListField(child=serializers.CharField())
    attributes = serializers.DictField(help_text="By name and in order, as in a scheme file.")


class TouchesSerializer(serializers.Serializer[Any]):
    labels = serializers.DictField(
        child=serializers.DictField(child=serializers.IntegerField()),
        help_text="changed, retired, sent_back and restored, each by attribute.",
    )
    records_to_review = serializers.IntegerField()
    proposals = serializers.IntegerField()
    open_audits = serializers.DictField(child=serializers.IntegerField())
    planted_checks = serializers.IntegerField()


class SchemeResultSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(help_text="The one that is now in force.")
    changed = serializers.BooleanField()
    changes = serializers.ListField(child=serializers.CharField())
    touches = TouchesSerializer()
    needs_confirming = serializers.BooleanField()


class SchemeVersionSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(source="number")
    user = serializers.CharField(source="user.username", allow_null=True)
    at = serializers.DateTimeField()
    changes = serializers.ListField(child=serializers.CharField())
    renames = serializers.DictField(child=serializers.CharField())


class CurrentScheme(DatasetAPIView):
    roles = MEMBERS
    serializer_class = SchemeSerializer

    def get(self, request: Request) -> Response:
        """What `pairveil scheme show --json` prints."""
        return Response(versions.described(self.dataset, self.dataset.scheme_version))

    @extend_schema(request=SchemeChangeSerializer, responses=SchemeResultSerializer)
    def put(self, request: Request) -> Response:
        """Change the scheme (admins). What the body leaves out stays as it is."""
        require(self.role, ADMINS)
        body = validated(SchemeChangeSerializer, request)
        chosen = sources.from_body(body, self.dataset.scheme)
        if chosen is None:
            raise UserError("Give toml, a preset, attributes, guidelines or languages.")
        result = changing.set_scheme(
            self.dataset,
            chosen.scheme,
            self.user,
            renames=body.get("renames"),
            income_scale=chosen.income_scale,
            based_on=body.get("version", self.dataset.scheme_version),
            confirmed=body["confirm"],
            dry_run=body["dry_run"],
        )
        return Response(result)


class Versions(DatasetAPIView):
    roles = MEMBERS
    serializer_class = SchemeVersionSerializer
    filter_backends = []

    @extend_schema(operation_id="scheme_versions", responses=SchemeVersionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Who changed the scheme, when and how, newest first."""
        page = self.paginate_queryset(versions.every_version(self.dataset)[::-1])
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class OneVersion(DatasetAPIView):
    roles = MEMBERS
    serializer_class = SchemeSerializer

    def get(self, request: Request, number: int) -> Response:
        """The scheme as it was at that version."""
        if not 1 <= number <= self.dataset.scheme_version:
            raise Http404("The scheme has no such version.")
        return Response(versions.described(self.dataset, number))
