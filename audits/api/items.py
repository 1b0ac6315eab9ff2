"""Calls that judge, read and decide items."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.qualification.standing import require_qualified
from audits import evidence, seats, verdicts
from audits.api import serializers
from audits.api.audits import REFUSALS
from audits.lookups import ItemFilter, audit_or_404, item_or_404, items_of, seat_or_404
from audits.models import Basis, Item
from curation.access import ADMINS, LABELLERS, MEMBERS, DatasetAPIView
from pairveil.core.api import validated


class NextSeat(DatasetAPIView):
    roles = LABELLERS
    serializer_class = serializers.AuditSeatSerializer

    @extend_schema(request=None, responses={200: serializers.AuditSeatSerializer, 204: None})
    def post(self, request: Request, name: str) -> Response:
        """Take a seat. It stays the same until you judge or skip it, or it expires."""
        require_qualified(self.dataset, self.user)
        seat = seats.next_seat(audit_or_404(self.dataset, name), self.user)
        if seat is None:
            return Response(status=204)
        item = seat.item
        reply = {
            "seat": seat.pk,
            "item": item.pk,
            "attribute": item.attribute,
            "record": item.record,
            "label": evidence.label_for_auditors(item),
            "inherited": item.basis == Basis.INHERITED,
            "rules": evidence.rules_for(item, self.dataset),
            "expires_at": seat.lease_until,
        }
        return Response(self.get_serializer(reply).data)


class GiveVerdict(DatasetAPIView):
    roles = LABELLERS

    @extend_schema(
        request=serializers.AuditVerdictSerializer,
        responses={200: serializers.AuditReceiptSerializer, **REFUSALS},
    )
    def post(self, request: Request, name: str, seat_id: int) -> Response:
        """Fill your seat. The same body again changes nothing, and another is refused."""
        seat = seat_or_404(audit_or_404(self.dataset, name), seat_id)
        given = validated(serializers.AuditVerdictSerializer, request)
        verdicts.give_verdict(seat, self.user, **given)
        return Response({"seat": seat.pk, "item": seat.item_id})


class SkipSeat(DatasetAPIView):
    roles = LABELLERS

    @extend_schema(request=None, responses=serializers.AuditReceiptSerializer)
    def post(self, request: Request, name: str, seat_id: int) -> Response:
        """Give your seat up. Its item comes back to you when nothing else is left."""
        seat = seat_or_404(audit_or_404(self.dataset, name), seat_id)
        seats.skip(seat, self.user)
        return Response({"seat": seat.pk, "item": seat.item_id})


class Items(DatasetAPIView):
    roles = MEMBERS
    queryset = Item.objects.none()
    serializer_class = serializers.AuditItemSerializer
    filterset_class = ItemFilter

    @extend_schema(
        operation_id="audits_items_list", responses=serializers.AuditItemSerializer(many=True)
    )
    def get(self, request: Request, name: str) -> Response:
        """The sample. `state=split` gives the items that wait for a decision."""
        require_qualified(self.dataset, self.user)
        return self.paged(items_of(audit_or_404(self.dataset, name)))


class OneItem(DatasetAPIView):
    roles = MEMBERS
    serializer_class = serializers.AuditItemDetailSerializer

    def get(self, request: Request, name: str, item_id: int) -> Response:
        """An item, its label as sampled, and its verdicts once all three are in."""
        require_qualified(self.dataset, self.user)
        item = item_or_404(audit_or_404(self.dataset, name), item_id)
        return Response(self.get_serializer(item).data)


class Decide(DatasetAPIView):
    roles = ADMINS
    serializer_class = serializers.AuditItemDetailSerializer

    @extend_schema(
        request=serializers.AuditDecisionSerializer,
        responses={200: serializers.AuditItemDetailSerializer, **REFUSALS},
    )
    def post(self, request: Request, name: str, item_id: int) -> Response:
        """Settle a split item, once. An error sends its label back to review."""
        audit = audit_or_404(self.dataset, name)
        item = item_or_404(audit, item_id)
        verdicts.decide(item, self.user, **validated(serializers.AuditDecisionSerializer, request))
        return Response(self.get_serializer(item_or_404(audit, item_id)).data)
