"""Train the finder: on reviewers' regions, and on the labels alone where there are none."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from modeling.defences.base import Context, PixelDefence
from modeling.defences.redact.finder import Finder
from modeling.defences.redact.painting import Box
from modeling.defences.redact.pasting import pasted
from modeling.defences.redact.training import learn_finder
from modeling.defences.redact.weak_regions import regions_from_labels
from modeling.errors import ModelingError
from modeling.evaluation.records import Record
from modeling.files import open_image
from modeling.vlm.packing import EncodedImage
from modeling.vlm.token_bank import banked

COPIES_A_RECORD = 4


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
