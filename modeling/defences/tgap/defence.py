"""TGAP as a defence, and its ablations."""

from pathlib import Path

from modeling.defences.base import Context, TrainedDefence
from modeling.defences.tgap.adapter import Adapter
from modeling.defences.tgap.training import Trainer


class TGAP(TrainedDefence):
    adjustable = True
    filter_class: type[Adapter] = Adapter
    # The terms of the loss that it goes without.
    without: tuple[str, ...] = ()

    def train(self, context: Context, checkpoint: Path) -> list[dict[str, float]]:
        trainer = Trainer(context, self.without)
        self.filter = trainer.train(checkpoint)
        return trainer.history


class UtilityOnly(TGAP):
    adjustable, without = False, ("image", "semantic")


class NoImage(TGAP):
    adjustable, without = False, ("image",)


class NoSemantic(TGAP):
    adjustable, without = False, ("semantic",)


class NoIdentity(TGAP):
    adjustable, without = False, ("identity",)
