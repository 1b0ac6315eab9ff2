"""The review queue over HTTP. The screen uses these same calls."""

from typing import Any, cast

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Claim
from annotations.qualification import practice
from annotations.qualification.marks import ANSWERED
from annotations.review import amending, claims, flags, outcomes, queue
from annotations.review import serializers as shapes
from annotations.review.feedback import check_draft, visible_labels, visible_review
from annotations.review.presenting import image_url, present
from curation.access import ADMINS, LABELLERS, MEMBERS, DatasetAPIView
from curation.models import Source
from pairveil.core.api import ErrorsSerializer, validated
from pairveil.core.errors import UserError

REFUSALS = dict.fromkeys((400, 404, 409), ErrorsSerializer)
ENDINGS = {200: shapes.ReviewEndingSerializer, **REFUSALS}
BY_SOURCE = [shapes.ReviewFilterSerializer]


class ReviewView(DatasetAPIView):
    roles = LABELLERS
    filter_backends = ()

    @property
    def body(self) -> dict[str, Any]:
        """The parser takes nothing but an object."""
        return cast(dict[str, Any], self.request.data)

    def chosen_source(self) -> Source | None:
        name = self.request.query_params.get("source")
        if not name and self.request.content_type.startswith("application/json"):
            name = self.body.get("source")
        if name in (None, ""):
            return None
        if source := self.dataset.sources.filter(name=str(name)).first():
            return source
        names = ", ".join(self.dataset.sources.order_by("name").values_list("name", flat=True))
        raise UserError(f"Choose the source from: {names or '(none yet)'}.", field="source")


def _ended(claim: Claim) -> Response:
    reply: dict[str, Any] = {"task": claim.pk, "outcome": claim.outcome}
    if claim.kind == Claim.Kind.PRACTICE:
        reply |= {"lesson": practice.feedback(claim)} if claim.outcome in ANSWERED else {}
    elif claim.outcome == Claim.Outcome.SUBMITTED:
        waiting = [name for name, each in visible_labels(claim).items() if each.awaits_correction]
        waiting += review.unassessed if (review := visible_review(claim)) else []
        reply |= {"kept": waiting} if waiting else {}
    return Response(reply)


class Next(ReviewView):
    @extend_schema(
        request=None,
        parameters=BY_SOURCE,
        responses={200: shapes.ReviewTaskSerializer, 204: None, **REFUSALS},
    )
    def post(self, request: Request) -> Response:
        """Claim a record. The same one comes until it is submitted, skipped or expired."""
        offer = queue.next_offer(self.dataset, self.user, self.chosen_source())
        return Response(present(offer, request)) if offer else Response(status=204)


class Preload(ReviewView):
    @extend_schema(
        request=None,
        parameters=BY_SOURCE,
        responses={200: shapes.ReviewPreloadSerializer, 204: None, **REFUSALS},
    )
    def post(self, request: Request) -> Response:
        """Name the image that comes after the one in hand. Nothing is reviewed by this."""
        claim = queue.preload(self.dataset, self.user, self.chosen_source())
        if claim is None:
            return Response(status=204)
        return Response({"image": image_url(request, self.dataset, claim.record.image)})


class Open(ReviewView):
    @extend_schema(
        request=shapes.ReviewOpenSerializer,
        responses={200: shapes.ReviewTaskSerializer, **REFUSALS},
    )
    def post(self, request: Request) -> Response:
        """Claim a chosen record, such as one to amend. Submit it like any other task."""
        body = validated(shapes.ReviewOpenSerializer, request)
        offer = amending.open_record(
            self.dataset, self.user, self.role, body["record"], back=body["back"]
        )
        return Response(present(offer, request))


class Queue(ReviewView):
    @extend_schema(parameters=BY_SOURCE, responses={200: shapes.ReviewQueueSerializer, **REFUSALS})
    def get(self, request: Request) -> Response:
        """What waits for the caller."""
        terms = queue.terms_for(self.dataset, self.user)
        return Response(
            {
                "waiting": queue.waiting_for(self.dataset, self.user, self.chosen_source()),
                "skipped": queue.skipped_by(self.dataset, self.user).count(),
                "unfinished": claims.unfinished_records(self.dataset, self.user),
                **({"terms": terms} if terms else {}),
            }
        )


class Unskip(ReviewView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Let the records that the caller skipped come to them again."""
        queue.restore_skipped(self.dataset, self.user)
        return Response(status=204)


class Recent(ReviewView):
    serializer_class = shapes.RecentReviewSerializer

    @extend_schema(responses=shapes.RecentReviewSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The caller's own reviews, the newest first."""
        return self.paged(amending.recent(self.dataset, self.user))


class Submit(ReviewView):
    @extend_schema(request=shapes.ReviewBodySerializer, responses=ENDINGS)
    def post(self, request: Request, task: int) -> Response:
        """Store a review. The same body again changes nothing; a stale task gives 409."""
        return _ended(outcomes.submit(self.dataset, self.user, task, self.body))


class CheckDraft(ReviewView):
    @extend_schema(
        request=shapes.ReviewBodySerializer,
        responses={200: shapes.ReviewFeedbackSerializer, **REFUSALS},
    )
    def post(self, request: Request, task: int) -> Response:
        """Apply the rules to a body without storing it, and keep the task's lease."""
        return Response(check_draft(self.dataset, self.user, task, self.body))


class Skip(ReviewView):
    @extend_schema(request=None, responses=ENDINGS)
    def post(self, request: Request, task: int) -> Response:
        """Leave the record to the others."""
        return _ended(outcomes.skip(self.dataset, self.user, task))


class Exclude(ReviewView):
    @extend_schema(request=shapes.ReviewExclusionSerializer, responses=ENDINGS)
    def post(self, request: Request, task: int) -> Response:
        """Take the record out of the dataset."""
        reason = validated(shapes.ReviewExclusionSerializer, request)["reason"]
        return _ended(outcomes.exclude(self.dataset, self.user, task, reason))


class Flag(ReviewView):
    @extend_schema(request=shapes.ReviewFlaggingSerializer, responses=ENDINGS)
    def post(self, request: Request, task: int) -> Response:
        """Pass the record to an admin."""
        reason = validated(shapes.ReviewFlaggingSerializer, request)["reason"]
        return _ended(outcomes.flag(self.dataset, self.user, task, reason))


class Vote(ReviewView):
    @extend_schema(
        request=shapes.ReviewVoteSerializer,
        responses={200: shapes.ReviewVoteSerializer, **REFUSALS},
    )
    def post(self, request: Request, task: int) -> Response:
        """Say whether the image is private or public."""
        body = validated(shapes.ReviewVoteSerializer, request)
        outcomes.vote(self.dataset, self.user, task, body["private"])
        return Response(body)


class Report(ReviewView):
    roles = MEMBERS

    @extend_schema(request=shapes.ReviewReportSerializer, responses={204: None, **REFUSALS})
    def post(self, request: Request, record_id: int) -> Response:
        """Flag a record that is not your task. One about a minor is excluded at once."""
        record = get_object_or_404(self.dataset.records, pk=record_id)
        flags.report(record, self.user, **validated(shapes.ReviewReportSerializer, request))
        return Response(status=204)


class Flags(ReviewView):
    roles = ADMINS
    serializer_class = shapes.ReviewFlagSerializer

    @extend_schema(parameters=BY_SOURCE, responses=shapes.ReviewFlagSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The flags that wait for an admin: those about minors first, then the oldest."""
        waiting = flags.flagged(self.dataset)
        if source := self.chosen_source():
            waiting = waiting.filter(record__source=source)
        return self.paged(waiting)


class Resolve(ReviewView):
    roles = ADMINS

    @extend_schema(request=shapes.ReviewResolutionSerializer, responses={204: None, **REFUSALS})
    def post(self, request: Request, flag: int) -> Response:
        """Return the record to review with a note, or exclude it. Neither dismisses the flag."""
        flags.resolve(
            self.dataset, self.user, flag, **validated(shapes.ReviewResolutionSerializer, request)
        )
        return Response(status=204)
