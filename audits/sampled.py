"""An audit's labels were sampled under one version of the scheme, and are judged under it."""

from typing import Any

from annotations.schemes import versions
from audits.models import Audit
from modeling.schema.scheme import Scheme


def scheme_of(audit: Audit) -> Scheme:
    return versions.scheme_at(audit.dataset, versions.number_at(audit.dataset, audit.created_at))


def carrier_of(audit: Audit) -> versions.Carrier:
    """Gives an item's attribute and label under today's names."""
    return versions.carrier(audit.dataset, versions.number_at(audit.dataset, audit.created_at))


def is_unchanged(sampled: Any, now: Any) -> bool:
    """Other boxes alone do not save a label from being sent back."""
    return bool(sampled and now) and sampled | {"regions": []} == now | {"regions": []}
