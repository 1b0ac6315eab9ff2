from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, cast

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.browse.filters import RecordFilters
from annotations.recall import reopening
from curation.access import ADMINS, DatasetAPIView
from curation.models import Dataset
from pairveil.core.api import ErrorsSerializer, validated
from pairveil.core.errors import Invalid, Problem

REFUSALS = dict.fromkeys((400, 409), ErrorsSerializer)


class RecallOptionsSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(
        max_length=reopening.MAX_REASON,
        allow_blank=True,
        default="",
        help_text="Shown to the author, and to whoever gets the record next.",
    )
    to_anyone = serializers.BooleanField(default=False, help_text="Its author may redo it.")
    expected = serializers.IntegerField(
        min_value=0, required=False, help_text="With another count of records, nothing happens."
    )


class RecallSerializer(RecallOptionsSerializer, RecordFilters):
    """Describes the body."""


class RecallPreviewSerializer(serializers.Serializer[Any]):
    records = serializers.IntegerField()
    labels = serializers.IntegerField()
    exclusions = serializers.IntegerField(help_text="Records whose exclusion would be undone.")
    stay_excluded = serializers.IntegerField()


class RecalledSerializer(serializers.Serializer[Any]):
    reopened = serializers.IntegerField()
    for_others = serializers.IntegerField(help_text="Those that their authors are not offered.")


def selection(given: Mapping[str, Any], dataset: Dataset) -> dict[str, Any]:
    """A filter that is misspelt or blank is refused, since ignoring it would recall more."""
    filters = RecordFilters(data=dict(given.items()), context={"dataset": dataset})
    filters.is_valid()
    problems = [
        Problem(name, getattr(error, "code", "invalid"), f"{name}: {error}")
        for name, errors in filters.errors.items()
        for error in errors
    ]
    problems += [
        Problem(name, "unknown", f"There is no filter “{name[:40]}”.")
        for name in given
        if name not in filters.fields
    ]
    if problems:
        raise Invalid(problems)
    return dict(filters.validated_data)


class Recall(DatasetAPIView):
    roles = ADMINS

    @extend_schema(parameters=[RecordFilters], responses={200: RecallPreviewSerializer, **REFUSALS})
    def get(self, request: Request) -> Response:
        """What a recall with these filters would send back."""
        chosen = selection(request.query_params, self.dataset)
        return Response(asdict(reopening.preview(self.dataset, chosen)))

    @extend_schema(request=RecallSerializer, responses={200: RecalledSerializer, **REFUSALS})
    def post(self, request: Request) -> Response:
        """Send the records that pass the filters back for a new review."""
        options = validated(RecallOptionsSerializer, request)
        body = cast(dict[str, Any], request.data)
        given = request.query_params.dict() | {x: body[x] for x in body if x not in options}
        chosen = selection(given, self.dataset)
        return Response(reopening.recall(self.dataset, chosen, self.user, **options))
