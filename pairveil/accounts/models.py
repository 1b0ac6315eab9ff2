from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone


class User(AbstractUser):
    """A person. What they may do is set per dataset, by `curation.Membership`."""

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
