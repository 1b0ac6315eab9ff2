"""Linear concept erasure, for a diffuse attribute: one that the whole scene shows.

No few tokens hold such an attribute, so the directions that tell it are taken out of all of them.
That happens in whitened coordinates, which moves tokens least (LEACE; Belrose et al., 2023).
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest

import torch
from torch import Tensor, nn

from modeling.defences.hardened.levelling import RECORDS_PER_DIRECTION, explained, known_classes
from modeling.evaluation.records import Labels

# An attribute is diffuse if it explains this share of the variance of images' mean tokens.
DIFFUSE_FROM = 0.04
# A filter holds the directions for up to this strength.
MOST_STRENGTH = 2
# Keeps whitening from blowing up directions in which tokens hardly vary.
RIDGE = 0.01


class Eraser(nn.Module):
    """An oblique projection: `readers` measure a token along each direction, `writers` undo it."""

    def __init__(self, width: int, directions: int) -> None:
        super().__init__()
        self.centre = nn.Buffer(torch.zeros(width))
        self.readers = nn.Buffer(torch.zeros(directions, width))
        self.writers = nn.Buffer(torch.zeros(directions, width))

    def forward(self, tokens: Tensor, strength: float = 1.0) -> Tensor:
        used = round(len(self.readers) * strength / MOST_STRENGTH)
        return tokens - (tokens - self.centre) @ self.readers[:used].T @ self.writers[:used]


def learn_eraser(
    images: Sequence[Tensor],
    labels: Sequence[Labels],
    class_counts: Mapping[str, int],
    directions: int,
) -> Eraser | None:
    """`images` hold the tokens that are not replaced. None if no attribute is diffuse."""
    means = torch.stack([each.float().mean(0) for each in images])
    width, centre = means.shape[1], means.mean(0)
    count = min(MOST_STRENGTH * directions, len(images) // RECORDS_PER_DIRECTION, width)
    groups = [_classes(means, labels, attribute) for attribute in class_counts]
    if not count or not any(groups):
        return None
    whiten, colour = whitening(images, centre)
    # First where the classes' means differ, then where each class's tokens spread most.
    between, within = [], []
    for classes in filter(None, groups):
        centres = torch.stack([means[members].mean(0) for members in classes]) @ whiten
        between.append(torch.linalg.svd(centres - centres.mean(0), full_matrices=False).Vh[:-1])
        for members in classes:
            spread = whiten.T @ covariance(images[n] - means[n] for n in members) @ whiten
            within.append(torch.linalg.eigh(spread).eigenvectors.T[-count:].flip(0))
    basis = torch.linalg.qr(torch.stack([*interleave(between), *interleave(within)][:count]).T).Q
    eraser = Eraser(width, count)
    eraser.centre = centre
    eraser.readers = (whiten @ basis).T.contiguous()
    eraser.writers = (basis.T @ colour).contiguous()
    return eraser


def whitening(images: Sequence[Tensor], centre: Tensor) -> tuple[Tensor, Tensor]:
    """The matrix after which tokens vary alike in every direction, and its inverse."""
    variances, axes = torch.linalg.eigh(covariance(each - centre for each in images))
    scales = (variances + RIDGE * variances.mean()).sqrt()
    return axes / scales, (axes * scales).T


def _classes(means: Tensor, labels: Sequence[Labels], attribute: str) -> list[list[int]]:
    """The records of each class of a diffuse attribute, and nothing for any other."""
    known, classes = known_classes(labels, attribute)
    variances = means[known].var(0)
    between = explained(means[known], classes).nan_to_num() @ variances
    if between <= DIFFUSE_FROM * variances.sum():
        return []
    return [torch.tensor(known)[classes == each].tolist() for each in classes.unique()]


def covariance(centred: Iterable[Tensor]) -> Tensor:
    total, count = torch.zeros(()), 0
    for tokens in centred:
        total, count = total + tokens.T @ tokens, count + len(tokens)
    return total / count


def interleave(lists: Sequence[Tensor]) -> list[Tensor]:
    """Each one's first row, then each one's second, and so on."""
    return [row for row in chain.from_iterable(zip_longest(*lists)) if row is not None]
