"""The sample, and each item with its verdicts side by side."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotations.qualification.standing import require_qualified
from audits import evidence, verdicts
from audits.lookups import ItemFilter, audit_or_404, item_or_404, items_of, revealed_seats
from audits.models import Audit, Item
from audits.views.forms import DecisionForm
from curation.access import ADMINS, MEMBERS, PageRequest, dataset_page
from pairveil.core.forms import errors_into


@dataset_page(MEMBERS)
def index(request: PageRequest, name: str) -> HttpResponse:
    require_qualified(request.dataset, request.user)
    audit = audit_or_404(request.dataset, name)
    chosen = ItemFilter(request.GET, items_of(audit))
    items = Paginator(chosen.qs, 50).get_page(request.GET.get("page"))
    return render(
        request, "audits/items.html", {"audit": audit, "form": chosen.form, "items": items}
    )


@dataset_page(MEMBERS)
def detail(request: PageRequest, name: str, item_id: int) -> HttpResponse:
    require_qualified(request.dataset, request.user)
    return _show(request, audit_or_404(request.dataset, name), item_id, DecisionForm())


@dataset_page(ADMINS)
def first_split(request: PageRequest, name: str) -> HttpResponse:
    return _go_to_split_item(request, audit_or_404(request.dataset, name), after=0)


@dataset_page(ADMINS)
@require_POST
def decide(request: PageRequest, name: str, item_id: int) -> HttpResponse:
    audit, form = audit_or_404(request.dataset, name), DecisionForm(request.POST)
    item = item_or_404(audit, item_id)
    if form.is_valid():
        with errors_into(form):
            verdicts.decide(item, request.user, **form.cleaned_data)
            item.refresh_from_db()
            what = "record" if item.is_empty else "label"
            sent = f" Its {what} is sent back for correction." if item.sent_back else ""
            messages.success(request, f"Item {item.pk} is settled as {item.verdict}.{sent}")
            return _go_to_split_item(request, audit, after=item.pk)
    return _show(request, audit, item_id, form)


def _next_split(audit: Audit, after: int) -> Item | None:
    split = audit.items.filter(state=Item.State.SPLIT).exclude(pk=after).order_by("pk")
    return split.filter(pk__gt=after).first() or split.first()


def _go_to_split_item(request: PageRequest, audit: Audit, after: int) -> HttpResponse:
    if item := _next_split(audit, after):
        return redirect(item)
    return redirect("audits:detail", request.dataset.name, audit.name)


def _show(request: PageRequest, audit: Audit, item_id: int, form: DecisionForm) -> HttpResponse:
    item = item_or_404(audit, item_id)
    review = getattr(item.record, "review", None)
    context = {
        "audit": audit,
        "item": item,
        "form": form,
        "seats": revealed_seats(item),
        "warnings": [code.replace("_", " ") for code in (item.label or {}).get("warnings", [])],
        "unchanged": verdicts.unchanged_label(item) or verdicts.is_still_empty(item),
        "sent_label": verdicts.same_answer_now(item),
        "still_waits": review and verdicts.name_today(item) in review.unassessed,
        "recalled": item.record and not review,
        "wrote_it": item.writers.filter(pk=request.user.pk).exists(),
        "split_items": audit.items.filter(state=Item.State.SPLIT).count(),
        "next_split": _next_split(audit, item.pk),
        **evidence.item_context(item, request.dataset),
    }
    return render(request, "audits/item.html", context)
