"""Who may do what in a dataset. Every dataset route declares its roles through this module."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, cast

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from curation.models import Dataset, Membership
from curation.people.roles import ADMINS as ADMINS
from curation.people.roles import LABELLERS as LABELLERS
from curation.people.roles import MEMBERS as MEMBERS
from curation.people.roles import RESEARCHERS as RESEARCHERS
from curation.people.roles import Roles as Roles
from pairveil.core import prepared
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError

View = Callable[..., HttpResponseBase]


class PageRequest(HttpRequest):
    """The request that a `dataset_page` receives. Templates get `dataset` and `role` from it."""

    user: User
    dataset: Dataset
    role: str


def membership(user: User, dataset_name: str) -> tuple[Dataset, str]:
    """The dataset, and the role in it. One that is not yours looks as if it did not exist."""
    for found in _memberships(user, dataset_name):
        return found.dataset, found.role
    raise Http404("You are not part of a dataset with this name.")


@prepared.select
def _memberships(user: User, dataset_name: str) -> QuerySet[Membership]:
    mine = Membership.objects.filter(user=user, dataset__name=dataset_name)
    return mine.select_related("dataset")


def active_labellers(dataset: Dataset) -> QuerySet[Membership]:
    return dataset.memberships.filter(role__in=LABELLERS, user__is_active=True)


def require(role: str, roles: Roles) -> None:
    if role not in roles:
        allowed = " and ".join(f"{each}s" for each in sorted(roles))
        raise PermissionDenied(f"This is for {allowed}, and your role here is {role}.")


def dataset_page(roles: Roles) -> Callable[[View], View]:
    """Guard a page under /d/<dataset>/. A POST's UserError becomes a message on the page before."""

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: PageRequest, dataset: str, **kwargs: Any) -> HttpResponseBase:
            request.dataset, request.role = membership(request.user, dataset)
            require(request.role, roles)
            try:
                return view(request, **kwargs)
            except UserError as error:
                messages.error(request, str(error))
                back = request.headers.get("Referer", "") if request.method == "POST" else ""
                if url_has_allowed_host_and_scheme(back, request.get_host()):
                    return redirect(back)
                return redirect("home", dataset)

        guarded.roles = roles  # type: ignore[attr-defined]
        return guarded

    return guard


class DatasetAPIView(GenericAPIView[Any]):
    """A call under /api/v1/datasets/<dataset>/. Handlers take the URL's other parts."""

    roles: ClassVar[Roles]
    dataset: Dataset
    role: str
    user: User

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        self._dataset_name = kwargs.pop("dataset")
        return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.user = cast(User, request.user)
        self.dataset, self.role = membership(self.user, self._dataset_name)
        require(self.role, self.roles)

    def paged(self, rows: QuerySet[Any]) -> Response:
        """The page of `rows` that was asked for, filtered and serialized as the view declares."""
        page = self.paginate_queryset(self.filter_queryset(rows))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)
