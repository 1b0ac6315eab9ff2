"""The reply that puts a record before a reviewer."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from annotations.browse.wording import label_phrase
from annotations.independent.comparing import differences
from annotations.models import Change, Claim, Label, Review, Vote
from annotations.rejections import history_today, open_misses
from annotations.review import checks, claims, flags
from annotations.review.feedback import feedback, visible_labels, visible_review
from annotations.review.offers import Body, Offer, blank_form
from curation.models import Dataset, Image, Record

Reply = dict[str, Any]


def present(offer: Offer, request: HttpRequest) -> Reply:
    """A planted check goes through the same lines as a first review, and so has its shape."""
    claim, record = offer.claim, offer.claim.record
    is_check = claim.kind == Claim.Kind.CHECK
    stored = visible_labels(claim)
    form = offer.proposal or offer.form_of_opinions or _form_without_proposal(offer, stored)
    vote = None if claim.is_first_sight else _vote_of(claim)
    return {
        "task": claim.pk,
        "kind": Claim.Kind.FIRST if is_check else claim.kind,
        "version": claim.version,
        "record": record_shown(request, claim.dataset, record),
        "proposal": offer.proposal,
        "proposed_by": offer.proposed_by,
        "unassessed": _unassessed(claim),
        "form": form,
        "feedback": feedback(record, form, stored),
        "notes": _notes(offer, stored),
        "vote": checks.details(checks.original(claim)).get("vote") if claim.planted else vote,
    }


def _vote_of(claim: Claim) -> bool | None:
    votes = Vote.objects.filter(record=claim.record_id, user=claim.user_id)
    return votes.values_list("private", flat=True).first()


def record_shown(request: HttpRequest, dataset: Dataset, record: Record) -> Reply:
    return {
        "id": record.pk,
        "source_id": record.external_id,
        "source": record.source.name,
        "caption": record.caption,
        "body": record.body,
        "comments": record.comments,
        "has_author": record.has_author,
        "image": image_url(request, dataset, record.image),
        "width": record.image.width,
        "height": record.image.height,
        "high_risk": record.image.high_risk,
        "metadata": record.metadata,
    }


def image_url(request: HttpRequest, dataset: Dataset, image: Image) -> str:
    path = reverse("imports-api:image", args=[dataset.name, image.sha256])
    return request.build_absolute_uri(path)


def _form_without_proposal(offer: Offer, stored: Mapping[str, Label]) -> Body:
    claim, form = offer.claim, blank_form(offer.claim)
    if claim.planted is not None:
        answer = checks.details(checks.original(claim)).get("answer", form)
        labels = {name: answer["labels"].get(name, blank) for name, blank in form["labels"].items()}
        return {"utility": answer["utility"], "labels": labels}
    review = claims.review_of(claim.record)
    if review and review.question:
        form["utility"] = {"question": review.question, "answers": review.answers}
        if review.question_confirmed:
            form["utility"]["confirm"] = review.question_confirmed
    form["labels"] |= offer.additions | {name: label.data for name, label in stored.items()}
    return form


def _unassessed(claim: Claim) -> list[str]:
    review = visible_review(claim)
    return [name for name in claim.dataset.scheme if review and name in review.unassessed]


def _notes(offer: Offer, stored: Mapping[str, Label]) -> list[Reply]:
    """Why this record is here, and what its reviewer should know."""
    claim, notes = offer.claim, []
    if offer.failure:
        notes.append(_note("failure", offer.failure))
    if claim.task and claim.task.note:
        notes.append(_note("answer", claim.task.note))
    if claim.kind == Claim.Kind.FLAG:
        notes += [_note("flag", flag.reason) for flag in flags.unresolved(claim.record)]
    for name in differences(claim.dataset, offer.opinions) if len(offer.opinions) > 1 else ():
        said = [
            f"{each.opinion.user}: {label_phrase(each.labels[name]).text}."
            for each in offer.opinions
            if name in each.labels
        ]
        notes += [_note("differs", " ".join(said), name)] if said else []
    if reason := _excluded_for(claim):
        notes.append(_note("excluded", Review.Exclusion(reason).label))
    if failed := [name for name, label in stored.items() if label.awaits_correction]:
        history = history_today(claim.record)
        sent = [change for change in history if change.action == Change.Action.SENT_BACK]
        newest = {name: change for change in sent for name in change.old if name in failed}
        notes += [_note("correction", each.reason, name) for name, each in newest.items()]
        notes += [_note("kept", _who_decides(claim), name) for name in failed if stored[name].kept]
    missed = open_misses(claim.record, visible_review(claim), stored)
    for name in _unassessed(claim):
        if name in missed:
            notes.append(_note("missed", missed[name].reason, name))
        else:
            notes.append(_note("outdated" if name in stored else "added", "", name))
    inherited = [name for name, label in stored.items() if label.inherited and name not in failed]
    return notes + [_note("inherited", " ".join(stored[name].breaks), name) for name in inherited]


def _excluded_for(claim: Claim) -> str:
    if not claim.version:
        return ""
    if claim.planted is not None:
        return str(claim.planted["excluded_for"])
    return claim.record.review.excluded_for


def _who_decides(claim: Claim) -> str:
    if claim.task and claim.task.barred.filter(pk=claim.user_id).exists():
        return "You can still change it. Only someone else can make it a target as it is."
    return "Change it, or submit it as it is to overrule the audit."


def _note(kind: str, text: str, attribute: str = "") -> Reply:
    return {"kind": kind, "text": text, "attribute": attribute}
