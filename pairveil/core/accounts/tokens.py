import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from pairveil.core.accounts.models import ApiToken, User

# Noting every use would turn each read into a write.
USE_RESOLUTION = timedelta(minutes=10)


def issue_token(user: User, name: str) -> str:
    token = f"pv_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=_digest(token))
    return token


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        tokens = ApiToken.objects.filter(digest=_digest(key))
        token = tokens.filter(user__is_active=True).select_related("user").first()
        if token is None:
            raise AuthenticationFailed("This token is unknown or was revoked.")
        if token.used_at is None or token.used_at < timezone.now() - USE_RESOLUTION:
            tokens.update(used_at=timezone.now())
        return token.user, None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
