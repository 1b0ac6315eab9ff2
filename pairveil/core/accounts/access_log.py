from typing import Any

from django.contrib.auth import signals

from pairveil.core.accounts.models import AccessEvent, User


def log_access(user: User | None, dataset_id: int | None, action: str, detail: str = "") -> None:
    """`user` is None for the command line. `detail` never holds a caption, label or author."""
    AccessEvent.objects.create(user=user, dataset_id=dataset_id, action=action, detail=detail[:300])


def watch_sign_ins() -> None:
    signals.user_logged_in.connect(_signed_in)
    signals.user_login_failed.connect(_sign_in_failed)


def _signed_in(user: User, **_: Any) -> None:
    log_access(user, None, "signed in")


def _sign_in_failed(credentials: dict[str, Any], **_: Any) -> None:
    # An unknown name is not kept: people type their password into that field.
    if user := User.objects.filter(username=credentials.get("username")).first():
        log_access(user, None, "failed to sign in")
