"""One-time links that set a password. No mail is sent: an admin passes the link on."""

from typing import Any

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db.models import F
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from pairveil.core.accounts.models import User

DEFAULT_PORT = 8000
# `serve` notes its address here, so that a command's links point at the right port.
ADDRESS_FILE = "address"


class LinkTokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        # Links from before they were numbered count as number 0.
        number = f"#{user.link_number}" if user.link_number else ""
        return super()._make_hash_value(user, timestamp) + number


link_tokens = LinkTokens()


def site_address(request: HttpRequest | None = None) -> str:
    if settings.PAIRVEIL_URL:
        return settings.PAIRVEIL_URL
    if request:
        return request.build_absolute_uri("/").rstrip("/")
    noted = settings.PAIRVEIL_HOME / ADDRESS_FILE
    return noted.read_text() if noted.exists() else f"http://127.0.0.1:{DEFAULT_PORT}"


def revoke_links(user: User) -> None:
    User.objects.filter(pk=user.pk).update(link_number=F("link_number") + 1)
    user.refresh_from_db(fields=["link_number"])


def password_link(user: User, request: HttpRequest | None = None) -> str:
    """It takes the place of any earlier link."""
    revoke_links(user)
    who = urlsafe_base64_encode(str(user.pk).encode())
    path = reverse("accounts:set-password", args=[who, link_tokens.make_token(user)])
    return site_address(request) + path
