"""Who is part of a dataset. `by` is the admin who acts, or None for the command line."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from curation.models import Dataset, Membership, Role
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.links import password_link, revoke_links
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, UserError


def members(dataset: Dataset) -> QuerySet[Membership]:
    return dataset.memberships.select_related("user").order_by("user__username")


def member(dataset: Dataset, user_id: int) -> Membership:
    return get_object_or_404(members(dataset), user_id=user_id)


def find_user(name: str) -> User:
    if user := _named(name):
        return user
    raise UserError(f"There is nobody named {name}.", field="name")


class ExistingAccount(Conflict):
    """The name may be that of someone else than the admin has in mind."""

    default_code = "existing_account"


def require_unused_elsewhere(dataset: Dataset, name: str) -> None:
    """Call before `add_person`, unless the admin has said that they mean the existing account."""
    user = _named(name)
    if user and not dataset.memberships.filter(user=user).exists():
        raise ExistingAccount(
            f"Someone outside this dataset already has the account {user.username}. "
            "Whoever holds it would have access at once.",
            field="name",
        )


@transaction.atomic
def add_person(dataset: Dataset, name: str, role: str, by: User | None) -> tuple[User, bool]:
    """Give a new or existing account this role. Says whether the account is new."""
    user = _named(name)
    created = user is None
    if user is None:
        user = _create_user(User.normalize_username(name.strip()))
    if role != Role.ADMIN and by is not None:
        _keep_an_admin(dataset, user)
    Membership.objects.update_or_create(dataset=dataset, user=user, defaults={"role": role})
    log_access(by, dataset.pk, "set a role", f"{user.username}: {role}")
    return user, created


@transaction.atomic
def remove_person(dataset: Dataset, user: User, by: User | None) -> None:
    """Their labels and verdicts stay. What they held returns when its lease ends."""
    if by is not None:
        _keep_an_admin(dataset, user)
    if not Membership.objects.filter(dataset=dataset, user=user).delete()[0]:
        raise UserError(f"{user.username} is not part of {dataset.name}.")
    revoke_links(user)
    log_access(by, dataset.pk, "removed a person", user.username)


def new_password_link(
    dataset: Dataset, user: User, by: User | None, request: HttpRequest | None = None
) -> str:
    _require_control(user, by)
    if not user.is_active:
        raise UserError(f"{user.username} is deactivated. Activate the account first.")
    log_access(by, dataset.pk, "made a password link", user.username)
    return password_link(user, request)


@transaction.atomic
def set_active(dataset: Dataset, user: User, active: bool, by: User | None) -> None:
    """Deactivating ends the person's sessions and revokes their tokens, on every dataset."""
    # Deactivating hands over nothing, so a dataset that adds the person later cannot prevent it.
    if active or by is None or not _runs_first_dataset(by, user):
        _require_control(user, by)
    if user == by:
        raise UserError("You cannot deactivate your own account.")
    user.is_active = active
    if not active:
        # A new password also keeps old sessions from coming back with the account.
        user.set_unusable_password()
        user.tokens.all().delete()
    user.save(update_fields=["is_active", "password"])
    log_access(by, dataset.pk, "activated" if active else "deactivated", user.username)


def controls(admin: User, user: User) -> bool:
    """Whoever can reset an account gets all of its datasets, so they must already run them all."""
    administered = admin.memberships.filter(role=Role.ADMIN).values("dataset")
    return not user.memberships.exclude(dataset__in=administered).exists()


def _runs_first_dataset(admin: User, user: User) -> bool:
    first = user.memberships.order_by("pk").values("dataset")[:1]
    return admin.memberships.filter(role=Role.ADMIN, dataset__in=first).exists()


def _require_control(user: User, by: User | None) -> None:
    if by is not None and not controls(by, user):
        raise UserError(
            f"{user.username} is also part of a dataset that you do not administer. "
            "Ask the server's operator to do this."
        )


def _named(name: str) -> User | None:
    return User.objects.filter(username__iexact=User.normalize_username(name.strip())).first()


def _create_user(name: str) -> User:
    user = User(username=name)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError:
        raise UserError(
            f"{name!r} cannot be a user name. Use up to 150 letters, digits and @ . + - _",
            field="name",
        ) from None
    user.save()
    return user


def _keep_an_admin(dataset: Dataset, leaving: User) -> None:
    admins = dataset.memberships.filter(role=Role.ADMIN, user__is_active=True)
    if list(admins.select_for_update(of=["self"]).values_list("user", flat=True)) == [leaving.pk]:
        raise UserError(f"{leaving.username} is the only admin. Make someone else an admin first.")
