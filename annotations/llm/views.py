"""The Proposals pages."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotations.llm import costs, pending, prompting, runs
from annotations.llm.endpoint import current_endpoint
from annotations.llm.forms import PromptForm, ResumeForm, RunForm
from annotations.models import Proposal, ProposalRun
from curation.access import ADMINS, RESEARCHERS, PageRequest, dataset_page
from curation.models import Dataset
from pairveil.core.errors import UserError
from pairveil.core.forms import errors_into


@dataset_page(RESEARCHERS)
@require_http_methods(["GET", "POST"])
def index(request: PageRequest) -> HttpResponse:
    dataset = request.dataset
    context: dict[str, Any] = {
        "counts": _counts(dataset),
        "asks_short_questions": settings.LLM_STYLE == "short",
        "runs": Paginator(runs.runs_of(dataset), 10).get_page(request.GET.get("page")),
        "prompts": {
            name: prompting.current_prompt(dataset, name) for name in Proposal.Agent.values
        },
    }
    try:
        context["endpoint"] = current_endpoint()
    except UserError as error:
        context["mistake"] = str(error) if settings.LLM_BASE_URL else ""
        return render(request, "proposals/index.html", context)
    defaults = runs.plan(dataset)
    initial = {name: getattr(defaults, name) for name in RunForm.base_fields if name != "source"}
    form = RunForm(dataset, request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        with errors_into(form):
            started = runs.start(runs.plan(dataset, **form.cleaned_data), request.user)
            return redirect("proposals:run", dataset.name, started.pk)
    context |= {"form": form, "planned": defaults, "estimate": costs.estimate(defaults)}
    return render(request, "proposals/index.html", context)


def _counts(dataset: Dataset) -> dict[str, int]:
    usable = Proposal.objects.filter(
        record=OuterRef("pk"), agent=pending.PRIVACY, content__isnull=False
    )
    lacks = pending.lacks(dataset, pending.PRIVACY)
    return pending.open_records(dataset.pk).aggregate(
        all=Count("pk"),
        proposed=Count("pk", filter=~lacks & Q(Exists(usable))),
        waiting=Count("pk", filter=lacks),
        failed=Count("pk", filter=~lacks & Q(~Exists(usable))),
    )


@dataset_page(RESEARCHERS)
@require_GET
def estimate(request: PageRequest) -> HttpResponse:
    form = RunForm(request.dataset, request.GET)
    context: dict[str, Any] = {"options": form}
    if form.is_valid():
        with errors_into(form):
            planned = runs.plan(request.dataset, **form.cleaned_data)
            context |= {"planned": planned, "estimate": costs.estimate(planned)}
            context["endpoint"] = current_endpoint()
    return render(request, "proposals/estimate.html", context)


@dataset_page(RESEARCHERS)
@require_GET
def run(request: PageRequest, run_id: int) -> HttpResponse:
    found = get_object_or_404(runs.runs_of(request.dataset), pk=run_id)
    if request.headers.get("HX-Request"):
        if found.state != "running":
            return HttpResponseClientRefresh()
        return render(request, "proposals/progress.html", {"run": found})
    context = {
        "run": found,
        "failures": Paginator(runs.failures_of(found), 25).get_page(request.GET.get("page")),
        "may_control": runs.may_control(found, request.user, request.role),
        "resume_form": ResumeForm(initial={"budget": found.budget}),
    }
    return render(request, "proposals/run.html", context)


def _controlled(request: PageRequest, run_id: int) -> ProposalRun:
    return runs.run_to_control(request.dataset, run_id, request.user, request.role)


@dataset_page(RESEARCHERS)
@require_POST
def pause(request: PageRequest, run_id: int) -> HttpResponse:
    runs.pause(_controlled(request, run_id))
    return redirect("proposals:run", request.dataset.name, run_id)


@dataset_page(RESEARCHERS)
@require_POST
def resume(request: PageRequest, run_id: int) -> HttpResponse:
    found, form = _controlled(request, run_id), ResumeForm(request.POST)
    if not form.is_valid():
        raise UserError("Give the budget as a number of US dollars above zero.")
    runs.resume(found, request.user, **(form.cleaned_data if "budget" in request.POST else {}))
    return redirect("proposals:run", request.dataset.name, run_id)


@dataset_page(RESEARCHERS)
@require_POST
def cancel(request: PageRequest, run_id: int) -> HttpResponse:
    runs.cancel(_controlled(request, run_id))
    return redirect("proposals:run", request.dataset.name, run_id)


def known_agent(agent: str) -> str:
    if agent not in Proposal.Agent.values:
        raise Http404(f"The agents are {' and '.join(Proposal.Agent.values)}.")
    return agent


@dataset_page(ADMINS)
@require_http_methods(["GET", "POST"])
def prompt(request: PageRequest, agent: str) -> HttpResponse:
    current = prompting.current_prompt(request.dataset, known_agent(agent))
    form = PromptForm(request.POST if request.method == "POST" else None, initial=dict(current))
    if form.is_valid():
        text = "" if "restore" in request.POST else form.cleaned_data["text"]
        prompting.save_prompt(request.dataset, agent, text, request.user)
        messages.success(request, f"New runs will use this {agent} prompt.")
        return redirect("proposals:prompt", request.dataset.name, agent)
    context = {
        "agent": agent,
        "form": form,
        "version": current["version"],
        "is_custom": current["text"] != prompting.built_in(agent, request.dataset.scheme),
        "path": prompting.override_path(request.dataset, agent),
        "notice": prompting.DATA_NOTICE,
    }
    return render(request, "proposals/prompt.html", context)
