"""The auditor's screen. One request stores a verdict and brings the next item."""

from typing import Any

from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import render
from django.views.decorators.http import require_POST

from annotations.qualification.standing import newcomer
from audits import evidence, seats, verdicts
from audits.lookups import audit_or_404
from audits.models import Audit, Item
from audits.progress import progress, waiting_in
from audits.views.forms import StepForm
from curation.access import LABELLERS, PageRequest, dataset_page
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict


@dataset_page(LABELLERS)
def screen(request: PageRequest, name: str) -> HttpResponse:
    context = {"audit": audit_or_404(request.dataset, name), "max_comment": verdicts.MAX_COMMENT}
    return render(request, "audits/judge.html", context)


@dataset_page(LABELLERS)
@require_POST
def step(request: PageRequest, name: str) -> HttpResponse:
    audit, form = audit_or_404(request.dataset, name), StepForm(request.POST)
    if not form.is_valid():
        problems = " ".join(str(error) for errors in form.errors.values() for error in errors)
        return HttpResponseBadRequest(problems, content_type="text/plain")
    try:
        context = _judge_or_skip(audit, request.user, form.cleaned_data)
    except Conflict as conflict:
        context = {"refusal": str(conflict)}
    context |= {"audit": audit, "seat": (seat := seats.next_seat(audit, request.user))}
    context["waiting"] = waiting_in(audit, request.user, request.role)
    if seat is None:
        context["newcomer"] = newcomer(request.dataset, request.user)
        return render(request, "audits/nothing_left.html", context | {"done": progress(audit)})
    upcoming = seats.upcoming(audit, request.user)
    if upcoming and upcoming.record:
        context["upcoming"] = evidence.image_url(upcoming.record, request.dataset)
    context |= {"item": seat.item, **evidence.item_context(seat.item, request.dataset)}
    return render(request, "audits/seat.html", context)


def _judge_or_skip(audit: Audit, user: User, given: dict[str, Any]) -> dict[str, Any]:
    if not given["verdict"]:
        return {}
    seat = audit.seats.select_related("item").filter(pk=given["seat"]).first()
    if seat is None:
        raise Conflict("That item's record was erased.")
    if given["verdict"] == "skip":
        seats.skip(seat, user)
        return {}
    verdicts.give_verdict(seat, user, given["verdict"], given["comment"], revise=given["revise"])
    return {"can_revise": audit.items.filter(pk=seat.item_id, state=Item.State.OPEN).exists()}
