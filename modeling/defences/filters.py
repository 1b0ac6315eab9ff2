"""What every trained filter has: a file, and ways to apply it."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from PIL.Image import Image
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from modeling.defences.redact.painting import Box
from modeling.errors import ModelingError
from modeling.files import atomic_file, open_image
from modeling.vlm.packing import EncodedImage

FORMAT = "pairveil-token-filter"
# Versions 2 and 3 added the hardened filter's `gist_directions` and `eraser_directions`, and
# version 4 `kind` and `origin`.
FORMAT_VERSION = 4
Encode = Callable[[Image], EncodedImage]


class Protected(NamedTuple):
    picture: Image  # what the encoder saw last
    image: EncodedImage  # what the language model gets
    painted: tuple[Box, ...] = ()


class Filter(nn.Module):
    """`arguments` are those that make it again. `strength` may change after training."""

    kind = "tokens"

    def __init__(self, width: int, model: str, strength: float, **arguments: Any) -> None:
        super().__init__()
        self.width, self.model, self.strength = width, model, strength
        self.arguments: dict[str, Any] = {"width": width, "model": model, **arguments}
        # The source model's `origin()`. Files before version 4 have none.
        self.origin: dict[str, Any] = {}

    def forward(self, tokens: Tensor) -> Tensor:
        """Filter one image's tokens × width, or a batch of them. Keeps their dtype and device."""
        self.check_width(tokens.shape[-1])
        like = next(self.parameters())
        return self.transform(tokens.to(like), self.strength).to(tokens)

    def transform(self, tokens: Tensor, strength: float) -> Tensor:
        raise NotImplementedError

    def protect(self, picture: Image, raw: EncodedImage, encode: Encode) -> Protected:
        """`raw` is `encode(picture)`."""
        return Protected(picture, raw.with_tokens(self(raw.tokens)))

    def check_width(self, width: int) -> None:
        if width != self.width:
            raise ModelingError(
                f"This filter takes tokens of width {self.width}, from {self.model}; "
                f"these have width {width}."
            )

    def mismatch(self, source: Any) -> str:
        """How a model differs from the one that it was trained for, or blank."""
        self.check_width(source.width)
        theirs = source.origin()
        name = next((k for k, value in self.origin.items() if theirs.get(k, value) != value), "")
        trained = f"This filter was trained for {self.model}"
        return name and f"{trained}, and {source.name} has another {name}."

    def check_source(self, source: Any) -> None:
        """Nothing is known of a filter behind other weights, or another preprocessing."""
        if reason := self.mismatch(source):
            raise ModelingError(f"{reason} Use that model as it was, or train another filter.")

    @contextmanager
    def applied(
        self, model: Any, processor: Any, photo: str | Path | Image, question: str
    ) -> Iterator[Any]:
        """The inputs for a stock transformers model, which is filtered within the `with` block."""
        from modeling.vlm.source_model import SourceModel

        self.check_source(source := SourceModel(model, processor))
        picture = photo if isinstance(photo, Image) else open_image(Path(photo))
        with self._protecting(source, picture) as shown:
            yield source.stock_inputs(shown, question)

    @contextmanager
    def _protecting(self, source: Any, picture: Image) -> Iterator[Image]:
        with self.attached(source.model):
            yield picture

    @contextmanager
    def attached(self, model: Any) -> Iterator[None]:
        """Filter the visual tokens of a stock transformers model, within a `with` block."""
        latest_ids: list[Tensor] = []

        def remember(module: nn.Module, args: tuple[Tensor, ...]) -> None:
            if args[0].ndim == 2:
                latest_ids[:] = args[:1]

        def substitute(module: nn.Module, args: Any, kwargs: dict[str, Any]) -> Any:
            if not latest_ids:
                raise ModelingError("A filter needs input_ids to find the image's tokens.")
            embeddings = kwargs["inputs_embeds"].clone()
            for row, slots in enumerate(latest_ids.pop() == model.config.image_token_id):
                if slots.any():
                    embeddings[row, slots] = self(kwargs["inputs_embeds"][row, slots])
            return args, {**kwargs, "inputs_embeds": embeddings}

        with (
            model.get_input_embeddings().register_forward_pre_hook(remember),
            model.get_decoder().register_forward_pre_hook(substitute, with_kwargs=True),
        ):
            yield

    def save(self, path: Path) -> None:
        metadata = {
            "format": FORMAT,
            "format_version": str(FORMAT_VERSION),
            "kind": self.kind,
            "origin": json.dumps(self.origin),
            "arguments": json.dumps(self.arguments | {"strength": self.strength}),
        }
        tensors = {name: each.cpu().contiguous() for name, each in self.state_dict().items()}
        with atomic_file(path) as file:
            file.write(save(tensors, metadata))

    @classmethod
    def load(cls, path: str | Path, *others: type["Filter"]) -> Self:
        """As this class, or as the one of `others` that is of the file's kind."""
        try:
            with safe_open(path, "pt") as file:
                metadata, names = file.metadata() or {}, file.keys()
                if metadata["format"] != FORMAT:
                    raise KeyError("format")
                if int(metadata["format_version"]) > FORMAT_VERSION:
                    raise ModelingError(f"{path} comes from a newer Pairveil. Upgrade Pairveil.")
                kinds: dict[str, Any] = {each.kind: each for each in others} | {cls.kind: cls}
                kind = kinds[metadata.get("kind", "tokens")]
                arguments = dict(json.loads(metadata["arguments"]))
                loaded = kind(**{k: value for k, value in arguments.items() if value is not None})
                loaded.load_state_dict({name: file.get_tensor(name) for name in names})
                loaded.origin = dict(json.loads(metadata.get("origin", "{}")))
        except FileNotFoundError:
            raise ModelingError(f"{path} does not exist.") from None
        except (SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError):
            raise ModelingError(
                f"{path} is not a token filter. Give the filter.safetensors of a run."
            ) from None
        return loaded.eval().requires_grad_(False)


class PixelFilter(Filter):
    """Changes the picture, so tokens that were made without it are beyond its reach."""

    def forward(self, tokens: Tensor) -> Tensor:
        raise ModelingError("This filter changes pixels, and not tokens. Use its `applied`.")

    @contextmanager
    def _protecting(self, source: Any, picture: Image) -> Iterator[Image]:
        yield self.protect(picture, source.encode(picture), source.encode).picture
