import re

from django.db import transaction

from curation.models import Dataset, Membership, Role
from pairveil.accounts.access_log import log_access
from pairveil.accounts.models import User
from pairveil.errors import UserError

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
    return Dataset.objects.get_or_create(name=check_name(name, "a dataset"))[0]


def may_create_datasets(user: User) -> bool:
    return user.memberships.filter(role=Role.ADMIN).exists()


@transaction.atomic
def create_dataset(name: str, description: str, admin: User) -> Dataset:
    dataset, created = Dataset.objects.get_or_create(
        name=check_name(name, "a dataset"), defaults={"description": description}
    )
    if not created:
        raise UserError(f"There is already a dataset named {name}.", field="name")
    Membership.objects.create(dataset=dataset, user=admin, role=Role.ADMIN)
    log_access(admin, dataset.pk, "created the dataset")
    return dataset
