from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.qualification import marks, practice, standing
from annotations.qualification.api import DECISIONS
from curation.access import ADMINS, LABELLERS, PageRequest, dataset_page
from pairveil.core.errors import UserError
from pairveil.core.forms import errors_into


class TermsForm(forms.Form):
    required = forms.BooleanField(
        label="Newcomers must pass",
        required=False,
        help_text="People who have already reviewed or audited here carry on.",
    )
    pass_mark = forms.FloatField(
        label="Pass mark (%)",
        min_value=0,
        max_value=100,
        help_text="The share of labels that must be right. An attribute that is rightly left "
        "empty is not counted. Finished attempts keep their result.",
    )


class ExplanationForm(forms.Form):
    explanation = forms.CharField(
        max_length=marks.MAX_EXPLANATION,
        widget=forms.Textarea({"rows": 6}),
        help_text="Why these are the labels. A newcomer reads this after answering.",
    )


@dataset_page(ADMINS)
def index(request: PageRequest) -> HttpResponse:
    dataset = request.dataset
    initial = {"required": dataset.uses_practice, "pass_mark": f"{100 * dataset.pass_mark:g}"}
    form = TermsForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        required, pass_mark = form.cleaned_data["required"], form.cleaned_data["pass_mark"] / 100
        with errors_into(form):
            standing.set_terms(dataset, request.user, required, pass_mark)
            messages.success(request, f"Saved. Practice is {'on' if required else 'off'}.")
            return redirect("qualification:index", dataset.name)
    records = list(marks.listed(dataset))
    people = standing.standings(dataset) if dataset.uses_practice else []
    context = {"form": form, "records": records, "people": people}
    return render(request, "qualification/index.html", context)


@dataset_page(ADMINS)
def mark(request: PageRequest, record_id: int) -> HttpResponse:
    record = get_object_or_404(request.dataset.records, pk=record_id)
    current = marks.listed(request.dataset).filter(pk=record_id).first()
    if "remove" in request.POST:
        marks.unmark(record, request.user)
        messages.success(request, f"{record.external_id} is no longer used for practice.")
        return redirect("qualification:index", request.dataset.name)
    initial = {"explanation": current.explanation if current else ""}
    form = ExplanationForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        with errors_into(form):
            marks.mark(record, form.cleaned_data["explanation"], request.user)
            messages.success(request, f"{record.external_id} is used for practice.")
            return redirect("qualification:index", request.dataset.name)
    labels = practice.settled_in_words(record)
    context = {"form": form, "record": record, "current": current, "labels": labels}
    return render(request, "qualification/mark.html", context)


@dataset_page(ADMINS)
@require_POST
def decide(request: PageRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(standing.annotators(request.dataset), user=user_id).user
    if (decision := request.POST.get("decision", "")) not in DECISIONS:
        raise UserError("Choose to pass them, or to let them try again.")
    DECISIONS[decision](request.dataset, person, request.user)
    outcome = "gets live records" if decision == "pass" else "starts the practice again"
    messages.success(request, f"{person.username} {outcome}.")
    return redirect("qualification:index", request.dataset.name)


@dataset_page(LABELLERS)
def answers(request: PageRequest) -> HttpResponse:
    """The present attempt only, so that an earlier one is no crib."""
    person, name = request.user, request.GET.get("person", "").replace("\0", "")
    if name and request.role in ADMINS:
        person = get_object_or_404(standing.annotators(request.dataset), user__username=name).user
    now = standing.standing_of(request.dataset, person)
    context = {"standing": now, "lessons": list(map(practice.lesson, now.answers))}
    return render(request, "qualification/answers.html", context)
