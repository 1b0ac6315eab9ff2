"""Imports the modules that register this app's erasure handlers and stored files."""

from curation.hooks import Erasure, on_erase
from curation.images import files  # noqa: F401
from curation.importing import upload_files  # noqa: F401
from pairveil.core.accounts.receipts import forget_content


@on_erase
def forget_replies(erasure: Erasure) -> None:
    """A reply that was kept for a repeated request may quote the records."""
    forget_content()
