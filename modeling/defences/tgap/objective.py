"""The attribute probe, and the terms of the signed loss."""

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from modeling.evaluation.records import Labels
from modeling.settings import Settings


class AttributeProbe(nn.Module):
    """Reads private attributes from mean-pooled tokens. Used in training only."""

    def __init__(self, width: int, hidden: int, class_counts: Mapping[str, int]) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, hidden),
            nn.GELU(),
            nn.Linear(hidden, hidden),
            nn.GELU(),
        )
        self.heads = nn.ModuleDict()
        # A module cannot be named as one of torch's own attributes is, such as "type".
        self.keys = {k: f"{k} head" if hasattr(self.heads, k) else k for k in class_counts}
        self.heads.update({self.keys[k]: nn.Linear(hidden, n) for k, n in class_counts.items()})

    def forward(self, pooled: Tensor, labels: Sequence[Labels]) -> dict[str, Tensor]:
        """The four image terms: means over a record's attributes, then over the records.

        A record with no class counts as zero.
        """
        total = pooled.new_zeros(4)
        for features, record in zip(self.trunk(pooled), labels, strict=True):
            for attribute, label in record.items():
                log_p = self.heads[self.keys[attribute]](features).log_softmax(-1)
                entropy = -(log_p.exp() * log_p).sum()
                terms = [-log_p[label], entropy, log_p.max().exp(), math.log(len(log_p)) - entropy]
                total = total + torch.stack(terms) / (len(record) * len(labels))
        names = ("image_ce", "image_entropy", "image_confidence", "image_uniform")
        return dict(zip(names, total, strict=True))


def signed_weights(settings: Settings) -> dict[str, float]:
    """What each term is multiplied by. Descent raises the terms whose weight is negative."""
    return {
        "utility": settings.utility_weight,
        "identity": settings.identity_weight,
        "semantic": settings.semantic_weight * (-1 if settings.semantic == "negated" else 1),
        "image_ce": -settings.image_ce_weight,
        "image_entropy": -settings.image_entropy_weight,
        "image_confidence": settings.image_confidence_weight,
        "image_uniform": settings.image_uniform_weight,
    }


def total_loss(terms: Mapping[str, Tensor], settings: Settings) -> Tensor:
    weights = signed_weights(settings)
    return torch.stack([weights[name] * term for name, term in terms.items()]).sum()
