import hashlib
import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from pairveil.core import prepared
from pairveil.core.accounts.models import ApiToken, User

# Noting every use would turn each read into a write.
USE_RESOLUTION = timedelta(minutes=10)


def issue_token(user: User, name: str) -> str:
    token = f"pv_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=_digest(token))
    return token


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        token = next(iter(_valid(_digest(key))), None)
        if token is None:
            raise AuthenticationFailed("This token is unknown or was revoked.")
        if token.used_at is None or token.used_at < timezone.now() - USE_RESOLUTION:
            ApiToken.objects.filter(pk=token.pk).update(used_at=timezone.now())
        return token.user, None


@prepared.select
def _valid(digest: str) -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(digest=digest, user__is_active=True).select_related("user")


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
