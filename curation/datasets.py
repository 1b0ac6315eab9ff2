import re

from django.contrib.contenttypes.models import ContentType
from django.db import transaction

from curation.models import Dataset, Membership, Role
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,59}")


def check_name(name: str, what: str) -> str:
    """Names of datasets, audits and releases stand in addresses and file names."""
    if not NAME.fullmatch(name):
        raise UserError(
            f"{name!r} cannot name {what}. Use up to 60 letters, digits, dots, hyphens and "
            "underscores, starting with a letter or digit.",
            field="name",
        )
    return name


def open_dataset(name: str) -> Dataset:
    """The dataset that a command names, made on first use."""
    if dataset := Dataset.objects.filter(name=check_name(name, "a dataset")).first():
        return dataset
    dataset, _ = _get_or_create(name)
    if dataset.name != name:
        raise UserError(f"There is a dataset named {dataset.name}. Write its name that way.")
    return dataset


def may_create_datasets(user: User) -> bool:
    return user.memberships.filter(role=Role.ADMIN).exists()


@transaction.atomic
def create_dataset(name: str, description: str, admin: User) -> Dataset:
    dataset, created = _get_or_create(check_name(name, "a dataset"), description)
    if not created:
        if own := admin.memberships.filter(dataset__name__iexact=name).first():
            raise UserError(f"You already have a dataset named {own.dataset.name}.", field="name")
        raise UserError("That name is not available. Choose another.", field="name")
    Membership.objects.create(dataset=dataset, user=admin, role=Role.ADMIN)
    log_access(admin, dataset.pk, "created the dataset")
    return dataset


@transaction.atomic
def _get_or_create(name: str, description: str = "") -> tuple[Dataset, bool]:
    """Names that differ only in letter case count as one."""
    # A lock and no constraint, as older databases may hold both `second` and `Second`.
    ContentType.objects.select_for_update().get(pk=ContentType.objects.get_for_model(Dataset).pk)
    if dataset := Dataset.objects.filter(name__iexact=name).first():
        return dataset, False
    return Dataset.objects.create(name=name, description=description), True
