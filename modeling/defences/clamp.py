"""For an attribute that the whole scene shows: cap every token where it could tell a class.

What marks a place or an interest is rare and strong, such as one kind of roof. Capping it spares
the ordinary values along the same directions, which erasing them would take too.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from modeling.defences.base import Context, TrainedDefence
from modeling.defences.filters import Filter
from modeling.defences.hardened.leace import covariance, interleave, whitening
from modeling.defences.hardened.levelling import known_classes
from modeling.errors import ModelingError
from modeling.evaluation.records import Labels
from modeling.vlm.token_bank import Lazy

# In deviations of all tokens.
LIMIT = 1.0
# A filter holds the directions for up to this strength.
MOST_STRENGTH = 4


class Clamper(Filter):
    """The first `erased` directions are removed. `strength` says how many others are capped."""

    kind = "clamp"

    def __init__(
        self, width: int, erased: int, capped: int, model: str = "", strength: float = 1.0
    ) -> None:
        super().__init__(width, model, strength, erased=erased, capped=capped)
        self.erased, self.capped = erased, capped
        self.centre = nn.Parameter(torch.zeros(width), requires_grad=False)
        self.readers = nn.Buffer(torch.zeros(erased + capped, width))
        self.writers = nn.Buffer(torch.zeros(erased + capped, width))
        self.limits = nn.Buffer(LIMIT * (torch.arange(erased + capped) >= erased))

    def transform(self, tokens: Tensor, strength: float) -> Tensor:
        used = self.erased + round(self.capped * strength / MOST_STRENGTH) if strength else 0
        along, limits = (tokens - self.centre) @ self.readers[:used].T, self.limits[:used]
        return tokens - (along - along.clamp(-limits, limits)) @ self.writers[:used]


def learn_clamper(
    images: Sequence[Tensor],
    labels: Sequence[Labels],
    attributes: Sequence[str],
    each_class: int,
    model: str,
) -> Clamper:
    """Erases where the classes' means differ. Caps where each class's tokens spread most."""
    means = torch.stack([each.mean(0) for each in images])
    width, centre = means.shape[1], means.mean(0)
    whiten, colour = whitening(images, centre)
    between, groups = [], []
    for attribute in attributes:
        known, classes = known_classes(labels, attribute)
        members = [torch.tensor(known)[classes == each].tolist() for each in classes.unique()]
        centres = torch.stack([means[each].mean(0) for each in members]) @ whiten
        between.append(torch.linalg.svd(centres - centres.mean(0), full_matrices=False).Vh[:-1])
        groups += members
    erased = torch.linalg.qr(torch.cat(between).T).Q
    rest = whiten - whiten @ erased @ erased.T
    within = []
    for group in groups:
        spread = rest.T @ covariance(images[n] - centre for n in group) @ rest
        within.append(
            torch.linalg.eigh(spread).eigenvectors.T.flip(0)[: MOST_STRENGTH * each_class]
        )
    basis = torch.linalg.qr(torch.stack([*erased.T, *interleave(within)]).T).Q
    clamper = Clamper(width, erased.shape[1], basis.shape[1] - erased.shape[1], model)
    clamper.centre.copy_(centre)
    clamper.readers, clamper.writers = (whiten @ basis).T, basis.T @ colour
    return clamper


class Clamp(TrainedDefence):
    adjustable = True
    filter_class = Clamper

    def train(self, context: Context, checkpoint: Path) -> list[dict[str, float]]:
        if not context.class_counts:
            raise ModelingError(
                "Clamping needs an attribute with two classes or more, of two training records "
                "each. Review more records.",
                flag="--methods",
            )
        context.progress.stage("finding the telling directions")
        records, settings = context.train, context.settings
        self.filter = learn_clamper(
            Lazy(lambda record: record.image.tokens.float(), records),
            [each.labels for each in records],
            list(context.class_counts),
            settings.capped_directions,
            context.source.name,
        )
        self.filter.strength = settings.strength
        return []
