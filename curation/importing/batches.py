"""Records that a script sends a batch at a time. They are imported at once, and no file is kept."""

from typing import Any

from rest_framework import serializers as s

MAX_ROWS = 2000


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
