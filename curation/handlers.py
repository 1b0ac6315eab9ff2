"""Imports the modules that register this app's erasure handlers and stored files."""

from curation.hooks import Erasure, on_erase
from curation.images import files  # noqa: F401
from curation.importing import upload_files  # noqa: F401


@on_erase
def forget_replies(erasure: Erasure) -> None:
    """A reply that was kept for a repeated request may quote the records."""
    # Here, as it loads the whole API, which would slow the start of every command.
    from pairveil.core.accounts.receipts import forget_content

    forget_content()
