"""Centre each image's tokens on one mean, apart from a few principal directions.

The encoder's attention copies a trace of the evidence into every token. No one token shows it, but
their mean does. So the tokens are shifted together, until their mean is the same in every image.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from modeling.evaluation.records import Labels

# A direction is levelled too if an attribute explains more than this share of its variance.
MOST_EXPLAINED = 0.1
# With fewer records, each direction would be one training image, which would then pass unchanged.
RECORDS_PER_DIRECTION = 8


class Leveller(nn.Module):
    """Moves an image's mean token to `centre`, except along `gist`, the principal directions."""

    def __init__(self, width: int, directions: int) -> None:
        super().__init__()
        self.centre = nn.Buffer(torch.zeros(width))
        self.gist = nn.Buffer(torch.zeros(directions, width))

    def forward(self, tokens: Tensor, kept: Tensor) -> Tensor:
        offset = kept_mean(tokens, kept) - self.centre
        return tokens - (offset - offset @ self.gist.T @ self.gist)[..., None, :]


def kept_mean(tokens: Tensor, kept: Tensor) -> Tensor:
    return (tokens * kept[..., None]).sum(-2) / kept.sum(-1, keepdim=True).clamp(min=1)


def learn_leveller(
    means: Tensor, labels: Sequence[Labels], class_counts: Mapping[str, int], directions: int
) -> Leveller:
    """Spare the principal directions of the images' `means`, less those that tell a class.

    Labels only strike directions out. To fit directions to them would hide a class on the training
    records alone, and so fool an attacker who learns from the same records.
    """
    centre = means.mean(0)
    axes = torch.linalg.svd(means - centre, full_matrices=False).Vh
    axes = axes[: min(directions, len(means) // RECORDS_PER_DIRECTION)]
    for attribute in class_counts:
        known, classes = known_classes(labels, attribute)
        axes = axes[explained(means[known] @ axes.T, classes) <= MOST_EXPLAINED]
    leveller = Leveller(means.shape[1], len(axes))
    leveller.centre, leveller.gist = centre, axes.contiguous()
    return leveller


def known_classes(labels: Sequence[Labels], attribute: str) -> tuple[list[int], Tensor]:
    """The indices of the records that have a class for this attribute, and those classes."""
    known = [n for n, each in enumerate(labels) if attribute in each]
    return known, torch.tensor([labels[n][attribute] for n in known])


def explained(values: Tensor, classes: Tensor) -> Tensor:
    """For each column, the share of its variance that lies between classes: adjusted R²."""
    groups = [values[classes == each] for each in classes.unique()]
    within, total = torch.stack([_squares(each) for each in groups]).sum(0), _squares(values)
    return 1 - within / total * (len(values) - 1) / max(len(values) - len(groups), 1)


def _squares(values: Tensor) -> Tensor:
    return (values - values.mean(0)).square().sum(0)
