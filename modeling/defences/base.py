"""The contract of a defence."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from modeling.files import open_image

if TYPE_CHECKING:
    from PIL.Image import Image
    from torch import Tensor

    from modeling.evaluation.prompts import Prompts
    from modeling.evaluation.records import Record
    from modeling.progress import Progress
    from modeling.settings import Settings
    from modeling.vlm.packing import EncodedImage
    from modeling.vlm.source_model import SourceModel
    from modeling.vlm.token_cache import TokenCache


@dataclass(frozen=True)
class Context:
    """What a run gives a defence for one seed. It holds no held-out record."""

    source: SourceModel
    train: Sequence[Record]
    class_counts: Mapping[str, int]
    prompts: Prompts
    settings: Settings
    seed: int
    token_cache: TokenCache
    progress: Progress


class Defence:
    """Override either filter or both, and `fit` if they learn. This class changes nothing."""

    # The run sets `strength`. If the defence heeds it, `adjustable` gives it a trade-off curve.
    strength = 1.0
    adjustable = False
    default_curve: Sequence[float] = ()
    # Other methods that a run adds, to compare this one with.
    controls: Sequence[str] = ()

    def fit(self, context: Context) -> None:
        """Learn from `context.train`."""

    def filter_image(self, image: Image) -> Image:
        """Before the encoder."""
        return image

    def filter_tokens(self, tokens: Tensor) -> Tensor:
        """After it: one image's tokens × width. Return a new tensor, as other methods share it."""
        return tokens

    def protect(self, record: Record, context: Context) -> EncodedImage:
        """What the language model and the attackers get of a record."""
        image = record.image
        if type(self).filter_image is not Defence.filter_image:
            image = context.source.encode(self.filter_image(open_image(record.path)))
        return image.with_tokens(self.filter_tokens(image.tokens))

    @staticmethod
    def advice(figures: Mapping[str, Any], metrics: Mapping[str, Any]) -> list[str]:
        """Notes for the report, from this method's figures and the whole of metrics.json."""
        return []


class TrainedDefence(Defence, ABC):
    """A defence with a filter file, which a run trains once, publishes, and lends to other runs."""

    @abstractmethod
    def train(self, context: Context, checkpoint: Path) -> list[dict[str, float]]:
        """Called in place of `fit`, if there is no file yet. Returns each step's loss terms."""

    @abstractmethod
    def save(self, path: Path) -> None: ...

    @abstractmethod
    def load(self, path: Path, context: Context) -> None: ...
