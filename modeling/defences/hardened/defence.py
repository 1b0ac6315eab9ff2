"""The hardened filter as a defence."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from modeling.defences.base import Context
from modeling.defences.hardened.filter import HardenedFilter
from modeling.defences.hardened.training import learn_remover
from modeling.defences.tgap.defence import TGAP
from modeling.defences.tgap.training import Trainer
from modeling.evaluation.records import Record
from modeling.vlm.packing import EncodedImage
from modeling.vlm.token_bank import Lazy


class Hardened(TGAP):
    filter_class = HardenedFilter
    default_curve = (0.5, 2.0)
    # Training also teaches the style of the answers, which can hide a loss of utility.
    controls = ("utility_only",)

    def train(self, context: Context, checkpoint: Path) -> list[dict[str, float]]:
        records, settings = context.train, context.settings
        context.progress.stage("finding the evidence")
        tokens, labels = Lazy(lambda r: r.image.tokens, records), [r.labels for r in records]
        remover = learn_remover(tokens, labels, context.class_counts, settings, context.seed)

        def clean(record: Record) -> EncodedImage:
            image = record.image
            return image.with_tokens(remover(image.tokens.float()))

        cleaned = [replace(each, stored=partial(clean, each)) for each in records]
        # With the evidence gone, a model that is taught "Unknown" says it to other questions too.
        without = ("image",) if settings.hardened_semantic else ("image", "semantic")
        trainer = Trainer(replace(context, train=cleaned), without)
        self.filter = HardenedFilter.join(remover, trainer.train(checkpoint))
        return trainer.history

    @staticmethod
    def advice(figures: Mapping[str, Any], metrics: Mapping[str, Any]) -> list[str]:
        by_luck = max(metrics["chance"]["p_cont"], metrics["blank_image"]["p_cont"])
        if metrics["settings"]["hardened_semantic"] or figures["intervals"]["p_cont"][0] <= by_luck:
            return []
        return [
            "The model still tells private values from the tokens that are left. Train with "
            "the setting hardened_semantic=true to quiet it as TGAP does, at a cost in utility."
        ]
