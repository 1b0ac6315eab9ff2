"""Train the finder: on reviewers' regions, and on the labels alone where there are none."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from modeling.defences.base import Context, PixelDefence
from modeling.defences.hardened.training import fit
from modeling.defences.redact.finder import Finder
from modeling.defences.redact.painting import Box, coverage
from modeling.defences.redact.pasting import pasted
from modeling.defences.redact.weak_regions import regions_from_labels
from modeling.errors import ModelingError
from modeling.evaluation.records import Record
from modeling.files import open_image
from modeling.vlm.packing import EncodedImage
from modeling.vlm.token_bank import Lazy, banked
from modeling.vlm.token_statistics import token_moments

EPOCHS, COPIES_A_RECORD = 30, 4
# A missed cell costs more than a painted one.
EVIDENCE_WEIGHT = 2.0


class Redact(PixelDefence):
    adjustable = True
    filter_class = Finder

    def train(self, context: Context, checkpoint: Path) -> list[dict[str, float]]:
        """A run that resumes finds the pictures' tokens in the cache, and the rest is quick."""
        torch.manual_seed(context.seed)
        context.progress.stage("finding the evidence")
        marked = _marked(context)
        boxes: list[Sequence[Box]] = []

        def pictures() -> Iterator[EncodedImage]:
            for record, regions in marked:
                boxes.append(regions)
                yield record.image
            copies = min(context.settings.pasted_copies, COPIES_A_RECORD * len(marked))
            for n in context.progress.track("pasting evidence", range(copies)):
                record, regions = marked[n % len(marked)]
                draw = random.Random(f"{record.example.id} {n // len(marked)}")
                picture, moved = pasted(open_image(record.path), regions, draw)
                boxes.append(moved)
                yield context.token_cache.altered(record.path, picture)

        with banked(pictures(), context.token_cache.folder) as images:
            self.filter = learn_finder(images, boxes, context.source.name)
        self.filter.strength = context.settings.strength
        return []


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


def _marked(context: Context) -> list[tuple[Record, list[Box]]]:
    """The records whose evidence is known, with all of it."""
    guessed = regions_from_labels(context)
    marked = []
    for n, record in enumerate(context.train):
        drawn = [Box(*box) for target in record.example.targets.values() for box in target.regions]
        drawn = [box for box in drawn if box.left < box.right and box.top < box.bottom]
        if regions := drawn + guessed.get(n, []):
            marked.append((record, regions))
    if not marked:
        raise ModelingError(
            "Redaction found no evidence to learn from: no training record has a region, and no "
            "part of the pictures tells their labels. Draw boxes in review.",
            flag="--methods",
        )
    return marked
