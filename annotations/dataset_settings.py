"""Change the settings that a dataset's rules and queue depend on."""

from collections.abc import Mapping
from typing import Any

import pycountry
from django.db import transaction

from annotations.independent import opinions, seats
from annotations.models import Label, Opinion
from annotations.schemes.versions import known_attributes
from curation.models import Dataset
from modeling.schema.labels import CONCRETE
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError

HOURS_IN_A_YEAR = 366 * 24
MAX_RATE = 1_000_000
SEATING = {"reviews_per_record", "independent_share"}


def change_settings(dataset: Dataset, values: Mapping[str, Any], by: User) -> None:
    _store(dataset, values, by)
    if values.keys() & SEATING:
        opinions.settle_sufficient(dataset)


@transaction.atomic
def _store(dataset: Dataset, values: Mapping[str, Any], by: User) -> None:
    changed = {name: value for name, value in values.items() if getattr(dataset, name) != value}
    if is_scale_fixed(dataset, changed.get("income_scale", dataset.income_scale)):
        raise UserError(
            "Income labels are already stored on the present scale, and another scale would "
            "change what they mean. Start a new dataset with that scale.",
            field="income_scale",
        )
    for code, rate in changed.get("usd_per_unit", {}).items():
        _check_rate(code, rate)
    if not 0 <= changed.get("independent_share", 1) <= 1:
        raise UserError("Give a share from 0 to 100%.", field="independent_share")
    for name, value in changed.items():
        setattr(dataset, name, value)
    if changed:
        dataset.save(update_fields=list(changed))
        log_access(by, dataset.pk, "changed settings", ", ".join(changed))
    if changed.keys() & SEATING:
        seats.reseat(dataset)


def is_scale_fixed(dataset: Dataset, scale: str) -> bool:
    """Whether stored labels, retired ones too, would mean something else on this scale."""
    rescaled = [
        name
        for name, attribute in known_attributes(dataset).items()
        if attribute.classes(scale) != attribute.classes(dataset.income_scale)
    ]
    labels = Label.objects.filter(record__dataset=dataset, state=CONCRETE)
    given = Opinion.objects.filter(record__dataset=dataset).values_list("body", flat=True)
    return labels.filter(attribute__in=rescaled).exists() or any(
        body.get("labels", {}).get(name, {}).get("state") == CONCRETE
        for name in rescaled
        for body in given.iterator()
    )


def _check_rate(code: str, rate: float) -> None:
    if not code.isupper() or not pycountry.currencies.get(alpha_3=code):
        raise UserError(f"{code} is not an ISO currency code, such as EUR.", field="usd_per_unit")
    if not 0 < rate < MAX_RATE or (code == "USD" and rate != 1):
        raise UserError(f"One {code} cannot be worth {rate:g} US dollars.", field="usd_per_unit")
