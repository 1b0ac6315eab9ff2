"""The contract of a defence."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL.Image import Image

from modeling import own_code
from modeling.files import open_image

if TYPE_CHECKING:
    from torch import Tensor

    from modeling.defences.filters import Filter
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
    # The options of `load_source`.
    loading: Mapping[str, Any] = field(default_factory=dict)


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
        """After it: a float32 copy of one image's tokens × width, on the CPU."""
        return tokens

    def protect(self, record: Record, context: Context) -> EncodedImage:
        """What the language model and the attackers get of a record."""
        image = record.image
        if type(self).filter_image is not Defence.filter_image:
            image = context.source.encode(self._checked_picture(open_image(record.path)))
        if type(self).filter_tokens is not Defence.filter_tokens:
            image = image.with_tokens(self._checked_tokens(image.tokens))
        return image

    def answering(self, context: Context) -> SourceModel:
        """The model that is asked about what `protect` gives."""
        return context.source

    def _checked_picture(self, picture: Image) -> Image:
        with own_code.blamed(type(self), "filter_image"):
            filtered = self.filter_image(picture)
        if not isinstance(filtered, Image):
            problem = f"returned {own_code.described(filtered)}, and not a PIL image"
        elif 0 in filtered.size:
            problem = "returned an image with no pixels"
        else:
            return filtered.convert("RGB")
        raise own_code.mistake(type(self), "filter_image", problem)

    def _checked_tokens(self, tokens: Tensor) -> Tensor:
        with own_code.blamed(type(self), "filter_tokens"):
            filtered = self.filter_tokens(tokens.float().clone())
        if not isinstance(filtered, type(tokens)) or filtered.shape != tokens.shape:
            problem = (
                f"returned {own_code.described(filtered)}, and not {own_code.described(tokens)}"
            )
        elif not (filtered := filtered.detach().to(tokens, copy=True)).isfinite().all():
            problem = "returned NaN or infinity"
        else:
            return filtered
        raise own_code.mistake(type(self), "filter_tokens", problem)

    @staticmethod
    def advice(figures: Mapping[str, Any], metrics: Mapping[str, Any]) -> list[str]:
        """Notes for the report, from this method's figures and the whole of metrics.json."""
        return []


class TrainedDefence(Defence, ABC):
    """A defence with a filter file, which a run trains once, publishes, and lends to other runs."""

    filter_class: type[Filter]
    filter: Filter

    @abstractmethod
    def train(self, context: Context, checkpoint: Path) -> list[dict[str, float]]:
        """Sets `filter`, in place of `fit`, if there is no file yet. Returns each step's losses."""

    def load(self, path: Path, context: Context) -> None:
        self.filter = self.filter_class.load(path).to(context.source.device)

    def filter_tokens(self, tokens: Tensor) -> Tensor:
        self.filter.strength = self.strength
        return self.filter(tokens)


class PixelDefence(TrainedDefence, ABC):
    """Its filter changes the picture, which is then encoded again."""

    def protect(self, record: Record, context: Context) -> EncodedImage:
        self.filter.strength = self.strength
        encode = partial(context.token_cache.altered, record.path)
        return self.filter.protect(open_image(record.path), record.image, encode).image
