from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curation.access import ADMINS, DatasetAPIView
from curation.erasure import services
from curation.erasure.selection import plan
from curation.erasure.targets import Kind, typed
from pairveil.core.api import ErrorsSerializer, validated
from pairveil.core.errors import UserError


def _texts(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), default=list, help_text=help_text)


class ErasureRequestSerializer(serializers.Serializer[Any]):
    source_ids = _texts("Source ids, or posts' ids or links.")
    authors = _texts("Authors' names.")
    images = _texts("SHA-256s, or source ids of records that have the image.")
    source = serializers.CharField(default="", allow_blank=True)  # type: ignore[assignment]
    dry_run = serializers.BooleanField(default=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A misspelt dry_run must not erase.
        if unknown := self.initial_data.keys() - self.fields.keys():
            raise serializers.ValidationError(dict.fromkeys(unknown, "There is no such field."))
        return attrs


class UnmatchedSerializer(serializers.Serializer[Any]):
    where = serializers.CharField()
    reason = serializers.CharField()


class ErasureSerializer(serializers.Serializer[Any]):
    erased = serializers.IntegerField()
    complete = serializers.BooleanField(help_text="False while any erasure is still owed.")
    records = serializers.IntegerField(help_text="How many records matched.")
    by_source = serializers.DictField(child=serializers.IntegerField())
    images = serializers.IntegerField()
    shared_images = serializers.IntegerField(help_text="Kept, as other records have them too.")
    near_duplicates = serializers.ListField(child=serializers.CharField())
    already_erased = serializers.IntegerField()
    refused = UnmatchedSerializer(many=True)


class Erasures(DatasetAPIView):
    roles = ADMINS
    serializer_class = ErasureRequestSerializer

    @extend_schema(responses={200: ErasureSerializer, 400: ErrorsSerializer})
    def post(self, request: Request) -> Response:
        """Erase records for good. With `dry_run`, only say what would go."""
        asked = validated(ErasureRequestSerializer, request)
        wanted = [
            *typed(Kind.RECORD, asked["source_ids"], asked["source"]),
            *typed(Kind.AUTHOR, asked["authors"]),
            *typed(Kind.IMAGE, asked["images"], asked["source"]),
        ]
        if not wanted:
            raise UserError("Give source_ids, authors or images.", code="required")
        selection, preview = plan(self.dataset, wanted)
        reply = preview._asdict()
        if asked["dry_run"]:
            services.note_preview(self.dataset, selection, self.user)
            return Response(reply | {"erased": 0, "complete": not services.notice(self.dataset)})
        return Response(reply | services.erase(self.dataset, selection, self.user)._asdict())
