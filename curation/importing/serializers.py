from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from curation.images.groups import EXACT, NEAR
from curation.importing.gathering import FORMAT_NAMES
from curation.importing.screening import printable
from curation.models import Source, Upload
from curation.reddit.prerequisites import MAX_BASIS


@extend_schema_field(OpenApiTypes.BINARY)
class _SentFile(serializers.FileField):
    pass


class ImportOptionsSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(FORMAT_NAMES, required=False)
    source = serializers.CharField(max_length=100, required=False)  # type: ignore[assignment]
    reviewed = serializers.BooleanField(required=False)
    dry_run = serializers.BooleanField(required=False)
    sample = serializers.IntegerField(min_value=1, max_value=10**9, required=False)
    seed = serializers.IntegerField(required=False)
    basis = serializers.CharField(max_length=MAX_BASIS, required=False)
    columns = serializers.JSONField(
        required=False, help_text='A role for a column, by its name: {"prompt": "caption"}.'
    )
    encoding = serializers.CharField(max_length=40, required=False, allow_blank=True)

    def validate_columns(self, columns: Any) -> dict[str, str]:
        roles = serializers.DictField(child=serializers.CharField()).run_validation(columns)
        if any(name != printable(name) for name in roles):
            raise serializers.ValidationError("A column's name holds a broken character.")
        return dict(roles)


class NewUploadSerializer(ImportOptionsSerializer):
    files = serializers.ListField(
        child=_SentFile(allow_empty_file=True),
        min_length=1,
        help_text="A data file with a zip of its images, one zip that holds both, or plain images.",
    )
    preview = serializers.BooleanField(
        required=False, help_text="Reply with a preview, and import only once it is confirmed."
    )


class ImportCountsSerializer(serializers.Serializer[Any]):
    created = serializers.IntegerField()
    updated = serializers.IntegerField(default=0, help_text="Filled in or corrected.")
    unchanged = serializers.IntegerField()
    refused = serializers.IntegerField()
    unused = serializers.IntegerField(default=0, help_text="Files, columns and values not used.")
    erased = serializers.IntegerField(help_text="Erased earlier, and so left out.")
    erased_now = serializers.IntegerField(
        default=0, help_text="Stored records that turned out to be of an erased author or post."
    )
    differing = serializers.IntegerField(help_text="Kept, though the file differs.")
    renamed = serializers.IntegerField(default=0, help_text="Already here under another name.")
    known_as = serializers.DictField(
        child=serializers.CharField(), required=False, help_text="The source of a renamed file."
    )
    breaks = serializers.IntegerField(help_text="Inherited labels that break a rule.")
    skipped = serializers.DictField(child=serializers.IntegerField())
    no_longer_public = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Sources that lost that mark."
    )


class PlaceSerializer(serializers.Serializer[Any]):
    where = serializers.CharField()
    reason = serializers.CharField()


class ColumnsSerializer(serializers.Serializer[Any]):
    file = serializers.CharField()
    roles = serializers.DictField(child=serializers.CharField())


class PreviewSerializer(serializers.Serializer[Any]):
    tables = ColumnsSerializer(many=True)
    rows = serializers.ListField(
        child=serializers.DictField(), help_text="The first ones. `image` is a small data URL."
    )
    row_count = serializers.IntegerField()
    is_complete = serializers.BooleanField(help_text="False if only the beginning was read.")
    erased = serializers.IntegerField()
    known_as = serializers.DictField(child=serializers.CharField())
    refused_count = serializers.IntegerField()
    refused = PlaceSerializer(many=True)
    unused = PlaceSerializer(many=True)
    notes = PlaceSerializer(many=True)


class UploadSerializer(serializers.ModelSerializer[Upload]):
    state = serializers.CharField(help_text="waiting, queued, running, done, failed or cancelled")
    error = serializers.CharField(source="job.error", default="", allow_blank=True)
    created_by = serializers.CharField(source="created_by.username")
    file_names = serializers.ListField(child=serializers.CharField())
    counts = ImportCountsSerializer(allow_null=True)

    class Meta:
        model = Upload
        fields: tuple[str, ...] = (
            *("id", "job", "state", "error", "created_at", "created_by"),
            *("file_names", "options", "counts", "cleared"),
        )


class StartedUploadSerializer(UploadSerializer):
    preview = PreviewSerializer(required=False, help_text="Where one was asked for.")

    class Meta(UploadSerializer.Meta):
        fields = (*UploadSerializer.Meta.fields, "preview")


class UploadReportSerializer(UploadSerializer):
    refused = PlaceSerializer(many=True)
    unused = PlaceSerializer(many=True)
    notes = PlaceSerializer(many=True, help_text="What was assumed in reading.")
    breaks = PlaceSerializer(many=True)

    class Meta(UploadSerializer.Meta):
        fields = (*UploadSerializer.Meta.fields, "refused", "unused", "notes", "breaks")


class SourceSerializer(serializers.ModelSerializer[Source]):
    records = serializers.IntegerField(source="record_count", read_only=True)

    class Meta:
        model = Source
        fields = (
            *("id", "name", "is_reddit", "records"),
            *("basis", "licence", "allow_remote_llm", "is_public"),
        )
        read_only_fields = ("name", "is_reddit")
        extra_kwargs = {"basis": {"max_length": MAX_BASIS}}


class DuplicateKindSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(
        [NEAR, EXACT], default=NEAR, help_text="Files that look alike, or records with one file."
    )


class DuplicateSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    source = serializers.CharField(source="source.name")  # type: ignore[assignment]
    source_id = serializers.CharField(source="external_id")
    image_sha256 = serializers.CharField(source="image.sha256")


class DuplicateGroupSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    size = serializers.IntegerField(help_text="How many records it has.")
    images = serializers.IntegerField()
    records = DuplicateSerializer(many=True, help_text="The first few.")
