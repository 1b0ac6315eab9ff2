"""One-time links that set a password. No mail is sent: an admin passes the link on."""

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from pairveil.accounts.models import User

DEFAULT_PORT = 8000
# `serve` notes its address here, so that a command's links point at the right port.
ADDRESS_FILE = "address"


def site_address(request: HttpRequest | None = None) -> str:
    if settings.PAIRVEIL_URL:
        return settings.PAIRVEIL_URL
    if request:
        return request.build_absolute_uri("/").rstrip("/")
    noted = settings.PAIRVEIL_HOME / ADDRESS_FILE
    return noted.read_text() if noted.exists() else f"http://127.0.0.1:{DEFAULT_PORT}"


def password_link(user: User, request: HttpRequest | None = None) -> str:
    who = urlsafe_base64_encode(str(user.pk).encode())
    path = reverse("accounts:set-password", args=[who, default_token_generator.make_token(user)])
    return site_address(request) + path
