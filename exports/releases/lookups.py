from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from curation.models import Dataset, Role
from exports.models import Release
from pairveil.core.accounts.models import User


def releases_of(dataset: Dataset) -> QuerySet[Release]:
    return dataset.releases.select_related("created_by", "job").order_by("-pk")


def release_or_404(dataset: Dataset, name: str) -> Release:
    return get_object_or_404(releases_of(dataset), name=name)


def may_delete(release: Release, user: User, role: str) -> bool:
    return role == Role.ADMIN or (not release.is_ready and release.created_by == user)


def deletable_release(dataset: Dataset, name: str, user: User, role: str) -> Release:
    release = release_or_404(dataset, name)
    if not may_delete(release, user, role):
        raise PermissionDenied("Only an admin can delete a finished release, or someone else's.")
    return release
