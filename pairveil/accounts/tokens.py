import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from pairveil.accounts.models import ApiToken, User

# Noting every use would turn each read into a write.
USE_RESOLUTION = timedelta(minutes=10)


def issue_token(user: User, name: str) -> str:
    token = f"pv_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=_digest(token))
    return token


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        tokens = ApiToken.objects.select_related("user").filter(user__is_active=True)
        try:
            token = tokens.get(digest=_digest(key))
        except ApiToken.DoesNotExist:
            raise AuthenticationFailed("This token is unknown or was revoked.") from None
        now = timezone.now()
        if token.used_at is None or now - token.used_at > USE_RESOLUTION:
            ApiToken.objects.filter(pk=token.pk).update(used_at=now)
        return token.user, token


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
