"""The choices of a training run, and the two presets."""

from dataclasses import dataclass

SIGLIP = "google/siglip-base-patch16-224"
CLIP = "openai/clip-vit-base-patch32"
MODEL_FILE = "model.json"
PAPER_SEEDS = (1347, 20, 4678, 829, 1558, 39, 991, 96, 4, 435)


@dataclass(frozen=True)
class Settings:
    model: str = SIGLIP
    trials: int = 100
    search_seed: int = 15
    seeds: tuple[int, ...] = PAPER_SEEDS
    # The paper's upper end of 1 suits thousands of images. A small set needs a weaker penalty.
    c_range: tuple[float, float] = (1e-2, 1e2)
    max_iter_range: tuple[int, int] = (250, 250)
    class_weights: tuple[str | None, ...] = ("balanced", None)
    # A person has to be able to read the model. 0 sets no limit.
    max_weights: int = 40


PRESETS = {
    "default": Settings(),
    "paper": Settings(
        model=CLIP,
        c_range=(1e-10, 1.0),
        max_iter_range=(1, 250),
        class_weights=(None,),
        max_weights=0,
    ),
}
