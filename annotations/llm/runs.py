"""Plan, start, pause, resume and cancel proposal runs."""

from types import EllipsisType
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.shortcuts import get_object_or_404
from django.urls import reverse

from annotations.llm.costs import estimate
from annotations.llm.endpoint import current_endpoint
from annotations.llm.prompting import mark_of, prompt_for_run
from annotations.models import Proposal, ProposalRun, RunItem
from curation.models import Dataset, Role
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, UserError
from pairveil.core.jobs import services as jobs
from pairveil.core.jobs.models import Job

JOB = "propose"
MAX_CONCURRENCY = 64


def runs_of(dataset: Dataset) -> QuerySet[ProposalRun]:
    counts = {
        "finished": Count("items", filter=~Q(items__state=RunItem.State.OPEN)),
        "proposed": Count("items", filter=Q(items__proposed=True)),
        "questions": Count("items", filter=Q(items__questioned=True)),
        "failed": Count("items", filter=Q(items__state=RunItem.State.FAILED)),
        "unanswered": Sum("items__setbacks", default=0),
    }
    runs = dataset.proposal_runs.select_related("job__created_by", "source")
    return runs.annotate(**counts).order_by("-pk")


def failures_of(run: ProposalRun) -> QuerySet[RunItem]:
    return run.items.exclude(failure="").select_related("record").order_by("pk")


def may_control(run: ProposalRun, user: User, role: str) -> bool:
    return role == Role.ADMIN or run.job.created_by_id == user.pk


def run_to_control(dataset: Dataset, run_id: int, user: User, role: str) -> ProposalRun:
    run = get_object_or_404(dataset.proposal_runs, pk=run_id)
    if not may_control(run, user, role):
        raise PermissionDenied(
            "Only an admin, or whoever started a run, can pause, resume or cancel it."
        )
    return run


def plan(dataset: Dataset, source: str = "", **options: Any) -> ProposalRun:
    """An unsaved run. `options` are its fields; one that is None takes the site's default."""
    endpoint = current_endpoint()
    defaults = {
        "concurrency": min(settings.LLM_CONCURRENCY, MAX_CONCURRENCY),
        "input_price": settings.LLM_INPUT_PRICE,
        "output_price": settings.LLM_OUTPUT_PRICE,
    }
    run = ProposalRun(
        dataset=dataset,
        job=Job(),
        host=endpoint.host,
        model=endpoint.model,
        prompts={agent: prompt_for_run(dataset, agent) for agent in Proposal.Agent.values},
        **defaults | {name: value for name, value in options.items() if value is not None},
    )
    if source:
        run.source = dataset.sources.filter(name=source).first()
        if run.source is None:
            known = ", ".join(dataset.sources.values_list("name", flat=True)) or "none"
            raise UserError(f"No source is named {source}. There are: {known}.", field="source")
    _check_budget(run)
    return run


def withheld_advice(withheld: dict[str, int]) -> str:
    listed = ", ".join(f"{name} ({count:,})" for name, count in withheld.items())
    return (
        f"{current_endpoint().why_remote}, and these sources may not go to a remote LLM: "
        f"{listed}. An admin can allow each on the Sources page."
    )


def start(run: ProposalRun, user: User | None, *, attended: bool = False) -> ProposalRun:
    expected = estimate(run)
    if not expected.records:
        advice = withheld_advice(expected.withheld) if expected.withheld else ""
        raise Conflict(advice or "No record waits for a proposal.", code="nothing_to_do")
    with transaction.atomic():
        run.total = expected.records
        run.job = jobs.enqueue(
            JOB,
            {},
            title=f"Propose labels for {run.total:,} record{'s' * (run.total != 1)}",
            dataset_id=run.dataset_id,
            user=user,
            attended=attended,
        )
        run.save()
        run.job.link = reverse("proposals:run", args=[run.dataset.name, run.pk])
        run.job.save(update_fields=["link"])
        _log(run, user, "started a proposal run")
    return run


def pause(run: ProposalRun) -> None:
    """Calls that are under way finish, and their replies are kept."""
    if run.state != "running":
        raise Conflict(f"This run is {run.state}, so it cannot be paused.")
    jobs.cancel(run.job)


@transaction.atomic
def resume(run: ProposalRun, user: User, budget: float | EllipsisType | None = ...) -> None:
    """Goes on with the endpoint that is set now, as mending that may be why it paused.

    A budget of None removes the limit. Left out, the run keeps the one it has.
    """
    if run.state != "paused":
        raise Conflict(f"This run is {run.state}, so it cannot be resumed.")
    endpoint = current_endpoint()
    if (endpoint.host, endpoint.model) != (run.host, run.model):
        run.host, run.model, run.dialect = endpoint.host, endpoint.model, {}
    prompt = prompt_for_run(run.dataset, Proposal.Agent.PRIVACY)
    if mark_of(prompt) != mark_of(run.prompts[Proposal.Agent.PRIVACY]):
        run.prompts[Proposal.Agent.PRIVACY.value] = prompt
        run.total = run.items.exclude(state=RunItem.State.OPEN).count() + estimate(run).records
        run.total = min(run.total, run.limit or run.total)
    run.budget = run.budget if budget is ... else budget
    _check_budget(run)
    run.save(update_fields=["host", "model", "dialect", "budget", "prompts", "total"])
    jobs.retry(run.job)
    _log(run, user, "resumed a proposal run")


@transaction.atomic
def cancel(run: ProposalRun) -> None:
    """What was proposed stays, and the other records wait for another run."""
    if run.state == "done":
        raise Conflict("This run is done, so it cannot be cancelled.")
    ProposalRun.objects.filter(pk=run.pk).update(cancelled=True)
    jobs.cancel(run.job)


def _check_budget(run: ProposalRun) -> None:
    if run.budget is not None and run.cost is None:
        message = "A budget needs the model's input and output prices, for a million tokens each."
        raise UserError(message, field="budget")


def _log(run: ProposalRun, user: User | None, action: str) -> None:
    log_access(user, run.dataset_id, action, f"run {run.pk}: {run.model} at {run.host}")
