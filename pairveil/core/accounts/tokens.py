import hashlib
import secrets
from datetime import timedelta

from django.db import connection
from django.utils import timezone
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from pairveil.core.accounts.models import ApiToken, User

# Noting every use would turn each read into a write.
USE_RESOLUTION = timedelta(minutes=10)
# Written out, as every call runs it and the ORM takes longer to build it than to run it.
_OWNER = """
    SELECT person.*, token.used_at > %s AS token_used_lately
    FROM accounts_user person JOIN accounts_apitoken token ON token.user_id = person.id
    WHERE token.digest = %s AND person.is_active
"""


def issue_token(user: User, name: str) -> str:
    token = f"pv_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=_digest(token))
    return token


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        now = timezone.now()
        lately = connection.ops.adapt_datetimefield_value(now - USE_RESOLUTION)
        for user in User.objects.raw(_OWNER, [lately, _digest(key)]):
            if not user.token_used_lately:  # type: ignore[attr-defined]
                ApiToken.objects.filter(digest=_digest(key)).update(used_at=now)
            return user, None
        raise AuthenticationFailed("This token is unknown or was revoked.")


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
