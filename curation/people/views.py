from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from curation.access import ADMINS, PageRequest, dataset_page
from curation.models import Role
from curation.people import services
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError
from pairveil.core.forms import errors_into


class PersonForm(forms.Form):
    name = forms.CharField(max_length=150, label="User name")
    role = forms.ChoiceField(choices=Role.choices)


@dataset_page(ADMINS)
def index(request: PageRequest) -> HttpResponse:
    form = PersonForm(request.POST or None)
    if form.is_valid():
        with errors_into(form):
            return _add(request, **form.cleaned_data)
    return _page(request, form=form)


@dataset_page(ADMINS)
@require_POST
def change(request: PageRequest, user_id: int) -> HttpResponse:
    dataset, admin = request.dataset, request.user
    user = services.member(dataset, user_id).user
    action = request.POST.get("action", "")
    if action == "remove":
        services.remove_person(dataset, user, admin)
        messages.success(request, f"{user.username} is off this dataset. Their work stays.")
    elif action == "deactivate":
        services.set_active(dataset, user, False, admin)
        messages.success(request, f"{user.username} is signed out, and their tokens are revoked.")
    elif action == "activate":
        services.set_active(dataset, user, True, admin)
        return _with_link(request, user)
    elif action == "link":
        return _with_link(request, user)
    elif (role := request.POST.get("role", "")) in Role.values:
        services.add_person(dataset, user.username, role, admin)
        messages.success(request, f"{user.username} is now {role} here.")
    else:
        raise UserError("Choose a role or an action.")
    return _back(request)


def _add(request: PageRequest, name: str, role: str) -> HttpResponse:
    if known := services.members(request.dataset).filter(user__username__iexact=name).first():
        raise UserError(
            f"{known.user.username} is already {known.role} here. Roles are changed in the table.",
            field="name",
        )
    try:
        if "existing" not in request.POST:
            services.require_unused_elsewhere(request.dataset, name)
    except services.ExistingAccount as question:
        return _page(request, form=PersonForm(request.POST), question=question)
    user, created = services.add_person(request.dataset, name, role, request.user)
    if created:
        return _with_link(request, user)
    messages.success(request, f"{user.username} is now {role} here.")
    return _back(request)


def _with_link(request: PageRequest, user: User) -> HttpResponse:
    link = services.new_password_link(request.dataset, user, request.user, request)
    return _page(request, form=PersonForm(), link=link, linked=user)


def _page(request: PageRequest, **context: Any) -> HttpResponse:
    context |= {"members": services.members(request.dataset), "roles": Role.choices}
    return render(request, "people/index.html", context)


def _back(request: PageRequest) -> HttpResponse:
    """An admin may just have given up the role that this page needs."""
    if request.dataset.memberships.filter(user=request.user, role=Role.ADMIN).exists():
        return redirect("people:index", request.dataset.name)
    return redirect("start")
