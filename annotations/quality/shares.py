"""How often a proposal is hidden, and how often a check is planted."""

from curation.models import Dataset
from pairveil.core.errors import UserError

# Above a half, people would spend more of their day on checks than on the dataset.
MOST = {"hidden_share": 1.0, "check_share": 0.5}


def set_shares(dataset: Dataset, **shares: float) -> None:
    for name, share in shares.items():
        if not 0 <= share <= MOST[name]:
            raise UserError(f"Give a share from 0 to {MOST[name]:.0%}.", field=name)
    for name, share in shares.items():
        setattr(dataset, name, share)
    dataset.save(update_fields=list(shares))
