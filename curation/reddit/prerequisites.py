"""What must be in place before anything is taken from Reddit: credentials, and a basis."""

from django.conf import settings
from django.db import transaction

from curation.models import Dataset, Source
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError

SOURCE = "Reddit"
MAX_BASIS = 2000


def missing_credentials() -> list[str]:
    names = ("REDDIT_CLIENT_ID", "REDDIT_CLIENT_SECRET")
    return [name for name in names if not getattr(settings, name)]


def check_credentials() -> None:
    if missing := missing_credentials():
        raise UserError(
            f"Set {' and '.join(missing)} to the credentials of an app that Reddit has approved."
        )


def recorded_basis(dataset: Dataset, name: str = SOURCE) -> str:
    sources = dataset.sources.filter(name__iexact=name)
    return sources.values_list("basis", flat=True).first() or ""


def check_basis(dataset: Dataset, basis: str, name: str = SOURCE) -> None:
    if len(basis) > MAX_BASIS:
        raise UserError(f"Keep the basis under {MAX_BASIS:,} characters.", field="basis")
    if not basis.strip() and not recorded_basis(dataset, name):
        raise UserError(
            "Record the basis for collecting from Reddit first: Reddit's approval or an ethics "
            "reference. An admin gives it once.",
            flag="--basis",
            field="basis",
            code="basis_required",
        )


@transaction.atomic
def record_basis(dataset: Dataset, basis: str, by: User | None, name: str = SOURCE) -> None:
    """Store `basis` if one is given. Raises UserError if the source would be left with none."""
    check_basis(dataset, basis, name)
    source, _ = Source.objects.get_or_create(
        dataset=dataset, name__iexact=name, defaults={"name": name, "is_reddit": True}
    )
    if basis.strip() not in ("", source.basis):
        source.basis, source.is_reddit, source.is_public = basis.strip(), True, False
        source.save(update_fields=["basis", "is_reddit", "is_public"])
        log_access(by, dataset.pk, "recorded the basis", source.name)
