from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotations.scoring import services as scoring
from curation.access import RESEARCHERS, PageRequest, dataset_page
from exports.models import TrainingRun
from exports.training import files, results, services, tries
from exports.training.downloads import file_response
from exports.training.forms import PrivlexForm, TgapForm, TryForm
from exports.training.leaderboard import standings
from exports.training.options import described
from modeling.defences import ATTACKER_SUFFIX, title
from modeling.leaderboard import plot
from pairveil.core.forms import errors_into

FORMS = {TrainingRun.Method.TGAP.value: TgapForm, TrainingRun.Method.PRIVLEX.value: PrivlexForm}
MOST_COMPARED = 30
TABLE_TYPES = {"csv": "text/csv", "tex": "application/x-tex"}


@dataset_page(RESEARCHERS)
def index(request: PageRequest) -> HttpResponse:
    context = {
        "runs": Paginator(services.runs_of(request.dataset), 30).get_page(request.GET.get("page")),
        "release": request.dataset.releases.ready().order_by("pk").last(),
    }
    return render(request, "training/index.html", context)


@dataset_page(RESEARCHERS)
def start(request: PageRequest, name: str) -> HttpResponse:
    release = get_object_or_404(request.dataset.releases, name=name)
    obstacles = {method: services.why_unsuitable(release, method) for method in FORMS}
    method = request.GET.get("method", "")
    if method not in FORMS:
        method = min(FORMS, key=lambda each: bool(obstacles[each]))
    form = FORMS[method](release, *([request.POST, request.FILES] * (request.method == "POST")))
    if form.is_valid():
        with errors_into(form):
            chosen = form.cleaned_data
            return redirect(services.start_run(release, method, chosen, request.user, request.role))
    context = {"release": release, "form": form, "method": method, "obstacle": obstacles[method]}
    return render(request, "training/start.html", context | {"methods": TrainingRun.Method.choices})


@dataset_page(RESEARCHERS)
def detail(request: PageRequest, run_id: int) -> HttpResponse:
    run = _run(request, run_id)
    names = run.result.files if run.result else []
    folded = {
        "Tables as CSV and LaTeX": [name for name in names if name.startswith(files.TABLE)],
        "Attackers that met the filters": [n for n in names if n.endswith(ATTACKER_SUFFIX)],
    }
    context = {
        "run": run,
        "files": [name for name in names if not any(name in each for each in folded.values())],
        "folded_files": folded,
        "has_filters": bool(tries.filters_of(run)),
        "has_examples": files.SHEET in names,
        "tables": results.tables([run]),
        "by_attribute": results.attribute_table(run),
        "choices": described(run),
        "may_control": services.may_control(run, request.user, request.role),
        "cannot_score": scoring.why_forbidden(
            request.dataset, run.created_by_id, request.user, request.role
        ),
    }
    return render(request, "training/run.html", context)


@dataset_page(RESEARCHERS)
def try_filter(request: PageRequest, run_id: int) -> HttpResponse:
    filters = tries.filters_of(run := _run(request, run_id))
    form = TryForm(filters, *([request.POST, request.FILES] * (request.method == "POST")))
    if form.is_valid():
        with errors_into(form):
            job = tries.start_try(run, user=request.user, **form.cleaned_data)
            return redirect("training:tried", request.dataset.name, run.pk, job.pk)
    return render(request, "training/try.html", {"run": run, "form": form, "filters": filters})


@dataset_page(RESEARCHERS)
@never_cache
def tried(request: PageRequest, run_id: int, job_id: int) -> HttpResponse:
    run = _run(request, run_id)
    job = get_object_or_404(tries.tries_of(request.user), pk=job_id, args__run=run.pk)
    context = {"run": run, "job": job, "method": title(job.args["method"])}
    return render(request, "training/tried.html", context | {"result": tries.take_result(job)})


@dataset_page(RESEARCHERS)
def compare(request: PageRequest) -> HttpResponse:
    ids = [each for each in request.GET.getlist("run") if each.isdecimal() and len(each) < 16]
    finished = services.runs_of(request.dataset).exclude(finished_at=None)
    runs = list((finished.filter(pk__in=ids) if ids else finished)[:MOST_COMPARED])
    context = {"tables": results.tables(runs), "choices": {r.pk: described(r) for r in runs}}
    return render(request, "training/compare.html", context)


@dataset_page(RESEARCHERS)
def leaderboard(request: PageRequest, name: str) -> HttpResponse:
    release = get_object_or_404(request.dataset.releases, name=name)
    found = standings(release, request.GET.get("run", ""))
    context: dict[str, object] = {"release": release, "found": found}
    if found.board:
        table = found.board.table()
        if (suffix := request.GET.get("format", "")) in TABLE_TYPES:
            file = f"leaderboard.{suffix}"
            return HttpResponse(
                table.files("leaderboard")[file],
                content_type=f"{TABLE_TYPES[suffix]}; charset=utf-8",
                headers={"Content-Disposition": f'attachment; filename="{file}"'},
            )
        context |= {"table": table, "plot": plot.plot(found.board), "plot_caption": plot.CAPTION}
    return render(request, "training/leaderboard.html", context)


@dataset_page(RESEARCHERS)
def report(request: PageRequest, run_id: int) -> HttpResponseBase:
    page = files.SHEET if "examples" in request.GET else files.REPORT
    return file_response(_run(request, run_id), page, request.user, inline=True)


@dataset_page(RESEARCHERS)
def download(request: PageRequest, run_id: int, file: str) -> HttpResponseBase:
    return file_response(_run(request, run_id), file, request.user, inline=False)


@dataset_page(RESEARCHERS)
@require_POST
def cancel(request: PageRequest, run_id: int) -> HttpResponse:
    services.cancel_run(run := _controlled(request, run_id))
    return redirect(run)


@dataset_page(RESEARCHERS)
@require_POST
def retry(request: PageRequest, run_id: int) -> HttpResponse:
    return redirect(services.try_again(_controlled(request, run_id), request.user))


@dataset_page(RESEARCHERS)
@require_POST
def delete(request: PageRequest, run_id: int) -> HttpResponse:
    services.delete_run(_controlled(request, run_id), request.user)
    messages.success(request, "The run and its files are deleted.")
    return redirect("training:index", request.dataset.name)


@dataset_page(RESEARCHERS)
@require_POST
def score(request: PageRequest, run_id: int) -> HttpResponse:
    scoring.start_scoring(request.dataset, request.user, request.role, run=_run(request, run_id).pk)
    messages.success(request, "Scoring has started. Records can then be filtered by concept.")
    return redirect("overview:jobs", request.dataset.name)


def _run(request: PageRequest, run_id: int) -> TrainingRun:
    return get_object_or_404(services.runs_of(request.dataset), pk=run_id)


def _controlled(request: PageRequest, run_id: int) -> TrainingRun:
    run = _run(request, run_id)
    services.require_control(run, request.user, request.role)
    return run
