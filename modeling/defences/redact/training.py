"""Fit a finder to pictures whose evidence is known."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from modeling.defences.hardened.training import fit
from modeling.defences.redact.finder import Finder
from modeling.defences.redact.painting import Box, coverage
from modeling.vlm.packing import EncodedImage
from modeling.vlm.token_bank import Lazy
from modeling.vlm.token_statistics import token_moments

EPOCHS = 30
# A missed cell costs more than a painted one.
EVIDENCE_WEIGHT = 2.0


def learn_finder(
    images: Sequence[EncodedImage], boxes: Sequence[Sequence[Box]], model: str
) -> Finder:
    finder = Finder(images[0].tokens.shape[1], model)
    finder.mean, finder.deviation = token_moments(Lazy(lambda each: each.tokens, images))

    def loss(batch: list[int]) -> Tensor:
        alike = defaultdict(list)
        for n in batch:
            image = images[n]
            alike[len(image.tokens), image.columns].append((image.tokens, boxes[n]))
        total = torch.zeros(())
        for (_, columns), rows in alike.items():
            logits = finder.logits(torch.stack([tokens for tokens, _ in rows]), columns)
            wanted = torch.stack([torch.tensor(coverage(b, logits.shape[1:])) for _, b in rows])
            weight = torch.tensor(EVIDENCE_WEIGHT)
            total += len(rows) * binary_cross_entropy_with_logits(logits, wanted, pos_weight=weight)
        return total / len(batch)

    fit(finder, loss, len(images), EPOCHS)
    return finder
