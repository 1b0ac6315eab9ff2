"""Notice a process whose keys are not its database's: it would miss erased authors and records."""

import hashlib

from django.conf import settings

from pairveil.core.accounts.models import KeyFingerprint

KEYS_DIFFER = (
    "keys.json in this data folder is not the one that the database was made with, so erased "
    "records would not be recognised. Copy keys.json from the site's first machine, or a backup."
)


def keys_match_database() -> bool:
    """The first process to ask leaves its fingerprint."""
    digest = hashlib.sha256(settings.AUTHOR_KEY.encode()).hexdigest()
    stored, _ = KeyFingerprint.objects.get_or_create(pk=1, defaults={"digest": digest})
    return stored.digest == digest
