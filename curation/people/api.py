from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curation.access import ADMINS, DatasetAPIView
from curation.models import Membership, Role
from curation.people import services
from pairveil.core.api import validated


class PersonSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="user.pk")
    name = serializers.CharField(source="user.username")
    role = serializers.ChoiceField(Role.choices)
    active = serializers.BooleanField(source="user.is_active")
    last_sign_in = serializers.DateTimeField(source="user.last_login", allow_null=True)


class InvitationSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.choices)
    existing = serializers.BooleanField(
        write_only=True, default=False, help_text="True to add an account from outside the dataset."
    )
    link = serializers.URLField(read_only=True, allow_null=True, help_text="For a new account.")


class PersonChangeSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(Role.choices, required=False)
    active = serializers.BooleanField(required=False)


class PasswordLinkSerializer(serializers.Serializer[Any]):
    link = serializers.URLField()


class People(DatasetAPIView):
    roles = ADMINS
    serializer_class = PersonSerializer
    queryset = Membership.objects.none()
    filterset_fields = ["role"]

    @extend_schema(operation_id="people_list", responses=PersonSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the dataset's people."""
        return self.paged(services.members(self.dataset))

    @extend_schema(request=InvitationSerializer, responses=InvitationSerializer)
    def post(self, request: Request) -> Response:
        """Add a person. A new account comes with a one-time link that sets its password.

        The name of an account from outside the dataset gets 409, unless `existing` is true.
        """
        body = validated(InvitationSerializer, request)
        if not body.pop("existing"):
            services.require_unused_elsewhere(self.dataset, body["name"])
        user, created = services.add_person(self.dataset, **body, by=self.user)
        link = None
        if created:
            link = services.new_password_link(self.dataset, user, self.user, request)
        return Response({"id": user.pk, "name": user.username, "role": body["role"], "link": link})


class Person(DatasetAPIView):
    roles = ADMINS
    serializer_class = PersonSerializer

    @extend_schema(request=PersonChangeSerializer)
    def patch(self, request: Request, user_id: int) -> Response:
        """Change a person's role, or deactivate or activate their account."""
        user = services.member(self.dataset, user_id).user
        body = validated(PersonChangeSerializer, request)
        with transaction.atomic():
            if body.get("active", user.is_active) != user.is_active:
                services.set_active(self.dataset, user, body["active"], self.user)
            if "role" in body:
                services.add_person(self.dataset, user.username, body["role"], self.user)
        return Response(PersonSerializer(services.member(self.dataset, user_id)).data)

    def delete(self, request: Request, user_id: int) -> Response:
        """Take a person off the dataset. Their work stays."""
        services.remove_person(self.dataset, services.member(self.dataset, user_id).user, self.user)
        return Response(status=204)


class PasswordLink(DatasetAPIView):
    roles = ADMINS

    @extend_schema(request=None, responses=PasswordLinkSerializer)
    def post(self, request: Request, user_id: int) -> Response:
        """Make a one-time link that sets a new password."""
        user = services.member(self.dataset, user_id).user
        link = services.new_password_link(self.dataset, user, self.user, request)
        return Response({"link": link})
