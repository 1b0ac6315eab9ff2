"""The list of audits, the planning page and the report."""

from itertools import count

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotations.models import Review
from audits import lifecycle, planning, staffing, tables
from audits.formats import FORMATS
from audits.lookups import audit_or_404
from audits.progress import progress, waiting_in
from audits.report import audit_report
from audits.views import charts
from audits.views.forms import PlanForm, empty_field, size_field
from curation.access import ADMINS, MEMBERS, RESEARCHERS, PageRequest, dataset_page
from curation.models import Dataset
from pairveil.core.errors import UserError
from pairveil.core.forms import errors_into


@dataset_page(MEMBERS)
def index(request: PageRequest) -> HttpResponse:
    audits = request.dataset.audits.order_by("-pk")
    rows = [(each, progress(each), waiting_in(each, request.user, request.role)) for each in audits]
    return render(request, "audits/index.html", {"rows": rows})


@dataset_page(ADMINS)
def new(request: PageRequest) -> HttpResponse:
    """A GET shows the plan for what is filled in so far, and a POST carries it out."""
    given = request.POST if request.method == "POST" else request.GET
    form, plan = PlanForm(request.dataset, given or _suggestion(request.dataset)), None
    if form.is_valid():
        with errors_into(form):
            plan = form.plan()
            if request.method == "POST":
                audit = lifecycle.create_audit(form.cleaned_data["name"], plan, request.user)
                return redirect("audits:detail", request.dataset.name, audit.name)
    context = {
        "form": form,
        "plan": plan,
        "has_reviews": Review.objects.filter(
            record__dataset=request.dataset, excluded_for=""
        ).exists(),
    }
    return render(request, "audits/new.html", context)


@dataset_page(MEMBERS)
def detail(request: PageRequest, name: str) -> HttpResponse:
    audit = audit_or_404(request.dataset, name)
    report = audit_report(audit)
    if request.role not in RESEARCHERS:
        report["auditors"] = []
    context = {
        "audit": audit,
        "report": report,
        "caveats": tables.caveats(report),
        "method": tables.method(report),
        "tables": tables.tables(report),
        "error_chart": charts.error_chart(report),
        "miss_chart": charts.miss_chart(report),
        "misses": tables.misses_in_all(report),
        "agreement_chart": charts.agreement_chart(report),
        "waiting": waiting_in(audit, request.user, request.role),
        "shortage": "" if audit.closed else staffing.shortage_of(audit),
        "formats": FORMATS if request.role in RESEARCHERS else {},
    }
    return render(request, "audits/detail.html", context)


@dataset_page(ADMINS)
@require_POST
def change(request: PageRequest, name: str) -> HttpResponse:
    audit, action = audit_or_404(request.dataset, name), request.POST.get("action")
    if action == "delete":
        lifecycle.delete_audit(audit, request.user)
        messages.success(request, f"{name} is deleted.")
        return redirect("audits:index", request.dataset.name)
    if action == "allow-own-labels":
        lifecycle.allow_own_labels(audit, request.user)
    elif action in ("close", "reopen"):
        lifecycle.set_closed(audit, action == "close", request.user)
    else:
        raise UserError("Choose what to do with the audit.")
    return redirect("audits:detail", request.dataset.name, name)


def _suggestion(dataset: Dataset) -> dict[str, object]:
    taken = set(dataset.audits.values_list("name", flat=True))
    name = next(name for number in count(1) if (name := f"audit-{number}") not in taken)
    # The seed that an earlier audit had would draw the same labels again.
    return {
        "name": name,
        "method": "paper",
        "seed": len(taken),
        "tolerate": 2,
        **{size_field(each): n for each, n in planning.usual_sample(dataset.scheme).items()},
        **{empty_field(each): planning.AUTO for each in dataset.scheme},
    }
