"""The choices of a training run, and the two presets."""

from dataclasses import dataclass, replace
from typing import Self

SIGLIP = "google/siglip-base-patch16-224"
CLIP = "openai/clip-vit-base-patch32"
MODEL_FILE = "model.json"
PAPER_SEEDS = (1347, 20, 4678, 829, 1558, 39, 991, 96, 4, 435)
# A training split with fewer images of its rarer class than this is a small set.
SMALL_SET = 100


@dataclass(frozen=True)
class Settings:
    model: str = SIGLIP
    trials: int = 100
    search_seed: int = 15
    seeds: tuple[int, ...] = PAPER_SEEDS
    # The paper's upper end of 1 suits thousands of images. A small set needs a weaker penalty.
    c_range: tuple[float, float] = (1e-2, 1e2)
    max_iter_range: tuple[int, int] = (250, 250)
    # A class weighs 1 / its size ** balance: 0 is no weighting, and 1 is "balanced".
    balances: tuple[float, ...] = ()
    # Fit the chosen hyperparameters on the training and validation splits together.
    refit: bool | None = None
    # A person has to be able to read the model. 0 sets no limit.
    max_weights: int = 40

    def for_size(self, class_sizes: dict[str, int]) -> Self:
        """Fill in what was left open.

        A small set is all but separable, so "balanced" hardly moves the boundary off the rarer
        class, and it cannot spare its validation images.
        """
        small = min(class_sizes.values()) < SMALL_SET
        return replace(
            self,
            balances=self.balances or ((1.5, 2.0) if small else (0.0, 0.5, 1.0)),
            refit=small if self.refit is None else self.refit,
        )


PRESETS = {
    "default": Settings(),
    "paper": Settings(
        model=CLIP,
        c_range=(1e-10, 1.0),
        max_iter_range=(1, 250),
        balances=(0.0,),
        refit=False,
        max_weights=0,
    ),
}
