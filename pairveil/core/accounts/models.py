from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone


class User(AbstractUser):
    """A person. What they may do is set per dataset, by `curation.Membership`."""

    # Raising it ends every password link that was made before.
    link_number = models.PositiveIntegerField(default=0, db_default=0)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_user_per_name")]


class ApiToken(models.Model):
    """Only the hash is stored: the token itself is shown once."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class AccessEvent(models.Model):
    """Who did something that an admin should be able to account for. Holds no record content."""

    at = models.DateTimeField(default=timezone.now)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # A plain number, as datasets live in a layer above accounts.
    dataset_id = models.BigIntegerField(null=True, db_index=True)
    action = models.CharField(max_length=40)
    detail = models.CharField(max_length=300, blank=True)

    def __str__(self) -> str:
        return f"{self.action} {self.detail}"


class KeyFingerprint(models.Model):
    """One row: the hash of the key under which this database's authors are hashed."""

    digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.digest


class Receipt(models.Model):
    """A request that must not run twice, and its reply. See `pairveil.core.accounts.receipts`."""

    # Keyed hashes of the whole request, and of its idempotency key alone.
    request = models.CharField(max_length=64, primary_key=True)
    key = models.CharField(max_length=64, db_index=True)
    started_at = models.DateTimeField(default=timezone.now, db_index=True)
    # Encrypted. Null until the request has ended, and empty once the reply is forgotten.
    reply = models.TextField(null=True)  # noqa: DJ001
    # Whether the reply has a body, which may hold a secret or a record's text.
    has_content = models.BooleanField(default=False, db_index=True)

    def __str__(self) -> str:
        return self.request
