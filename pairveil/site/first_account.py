"""Let the operator of a new site in, with no open sign-up and no default password."""

import secrets
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.contrib.auth.hashers import make_password

from curation.models import Dataset, Role
from curation.people.services import add_person
from pairveil.core.accounts.models import User

FIRST_ADMIN = "admin"
# Without the characters that are mistaken for each other.
ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"


def first_account(dataset: Dataset) -> dict[str, Any]:
    # A production server's output ends up in a log, which is no place for a password.
    if settings.PRODUCTION or User.objects.exists():
        return {}
    user, _ = add_person(dataset, FIRST_ADMIN, Role.ADMIN, by=None)
    return {"user": user.username, "password": generate_password([user])}


def generate_password(users: Sequence[User]) -> str:
    password = "-".join("".join(secrets.choice(ALPHABET) for _ in range(4)) for _ in range(4))
    accounts = User.objects.filter(pk__in=[user.pk for user in users])
    accounts.update(password=make_password(password))
    return password
