from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.cases import examples, inbox, threads
from curation.access import ADMINS, MEMBERS, DatasetAPIView
from curation.models import Record
from pairveil.core.api import ErrorsSerializer, validated

REFUSALS = dict.fromkeys((400, 404, 409), ErrorsSerializer)


class RecordNameSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    source = serializers.CharField(source="source.name")  # type: ignore[assignment]
    source_id = serializers.CharField(source="external_id")


class MessageSerializer(serializers.Serializer[Any]):
    user = serializers.CharField(read_only=True)
    at = serializers.DateTimeField(read_only=True)
    text = serializers.CharField(max_length=threads.MAX_TEXT)
    settles = serializers.BooleanField(default=False, help_text="For admins.")


class CaseSerializer(MessageSerializer):
    record = RecordNameSerializer()


class ThreadSerializer(serializers.Serializer[Any]):
    state = serializers.CharField(help_text="open, settled, or blank with no message.")
    messages = MessageSerializer(many=True)


class CaseFilterSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(threads.STATES, default="")


class NoticeSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    kind = serializers.CharField(help_text="message, sent_back or recalled.")
    record = RecordNameSerializer(allow_null=True)
    sender = serializers.CharField(allow_null=True)
    text = serializers.CharField()
    at = serializers.DateTimeField()
    read = serializers.BooleanField()


class ReadUpToSerializer(serializers.Serializer[Any]):
    up_to = serializers.IntegerField(
        required=False, min_value=0, max_value=2**63 - 1, help_text="The newest id that you saw."
    )


class ExampleSerializer(serializers.Serializer[Any]):
    record = RecordNameSerializer(read_only=True)
    labels = serializers.DictField(read_only=True)
    explanation = serializers.CharField(max_length=threads.MAX_TEXT)
    added_in = serializers.IntegerField(read_only=True, help_text="A version of the guidelines.")


class CasesView(DatasetAPIView):
    roles = MEMBERS
    filter_backends = ()

    def record(self, record_id: int) -> Record:
        return threads.record_or_404(self.dataset, self.user, self.role, record_id)


class Cases(CasesView):
    serializer_class = CaseSerializer

    @extend_schema(parameters=[CaseFilterSerializer], responses=CaseSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The last message of each thread that the caller can read, the newest first."""
        asked = CaseFilterSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        return self.paged(threads.cases(self.dataset, self.user, self.role, **asked.validated_data))


class Thread(CasesView):
    @extend_schema(responses={200: ThreadSerializer, **REFUSALS})
    def get(self, request: Request, record_id: int) -> Response:
        """A record's messages. Others' are left out while the caller must judge it blind."""
        said = threads.read(self.record(record_id), self.user)
        return Response(ThreadSerializer({"state": threads.state_of(said), "messages": said}).data)

    @extend_schema(request=MessageSerializer, responses={201: MessageSerializer, **REFUSALS})
    def post(self, request: Request, record_id: int) -> Response:
        """Add a message. Any that does not settle the case leaves it open."""
        record, body = self.record(record_id), validated(MessageSerializer, request)
        written = threads.write(record, self.user, self.role, **body)
        return Response(MessageSerializer(written).data, status=201)


class Inbox(CasesView):
    serializer_class = NoticeSerializer

    @extend_schema(responses=NoticeSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Replies to the caller, and their work that was sent back, the newest first."""
        return self.paged(inbox.notices(self.dataset, self.user))


class InboxRead(CasesView):
    @extend_schema(request=ReadUpToSerializer, responses={204: None, **REFUSALS})
    def post(self, request: Request) -> Response:
        """Mark the caller's notices as read."""
        rows, body = inbox.notices(self.dataset, self.user), validated(ReadUpToSerializer, request)
        inbox.mark_read(rows.filter(pk__lte=body["up_to"]) if body else rows)
        return Response(status=204)


class Examples(CasesView):
    pagination_class = None

    @extend_schema(responses=ExampleSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The examples in today's guidelines."""
        return Response(ExampleSerializer(examples.shown(self.dataset, self.user), many=True).data)


class OneExample(CasesView):
    roles = ADMINS

    @extend_schema(request=ExampleSerializer, responses={200: ExampleSerializer, **REFUSALS})
    def put(self, request: Request, record_id: int) -> Response:
        """Make a settled case an example, in a new version of the guidelines."""
        record, body = self.record(record_id), validated(ExampleSerializer, request)
        return Response(ExampleSerializer(examples.add(record, self.user, **body)).data)

    @extend_schema(responses={204: None, **REFUSALS})
    def delete(self, request: Request, record_id: int) -> Response:
        """Take the example out of the guidelines."""
        examples.remove(self.record(record_id), self.user)
        return Response(status=204)
