"""The terms on which a source's records are held and sent on."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Count, QuerySet

from curation.models import Dataset, Source
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError


def sources_of(dataset: Dataset) -> QuerySet[Source]:
    return dataset.sources.annotate(record_count=Count("records")).order_by("name")


@transaction.atomic
def change_terms(source: Source, terms: Mapping[str, Any], by: User | None) -> None:
    """`terms` holds any of basis, licence, allow_remote_llm and is_public."""
    changed = {name: value for name, value in terms.items() if getattr(source, name) != value}
    if source.is_reddit and changed.get("basis") == "":
        raise UserError("A Reddit source keeps its basis. Replace it instead.", field="basis")
    if source.is_reddit and changed.get("is_public"):
        raise UserError(
            f"{source.name} holds people's own posts from Reddit, which can never be marked as "
            "already public.",
            field="is_public",
        )
    for name, value in changed.items():
        setattr(source, name, value)
        log_access(by, source.dataset_id, _action(name, value), source.name)
    source.save(update_fields=list(changed))


def _action(name: str, value: object) -> str:
    if name == "allow_remote_llm":
        return "allowed a remote LLM" if value else "forbade a remote LLM"
    if name == "is_public":
        return "marked a source as already public" if value else "marked a source as private"
    return f"recorded the {name}"
