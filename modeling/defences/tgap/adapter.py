"""TGAP's filter, and the file that holds it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from modeling.errors import ModelingError
from modeling.files import atomic_file

FORMAT = "pairveil-token-filter"
# Versions 2 and 3 added the hardened filter's `gist_directions` and `eraser_directions`.
FORMAT_VERSION = 3
INITIAL_GATE = 0.1


class Adapter(nn.Module):
    """The gated residual adapter: tokens + gate × token gate × MLP(LayerNorm(tokens)).

    With `scale` (the tokens' deviation) the update is in the tokens' own units, and begins at zero.
    `strength` multiplies the update, and may change after training.
    """

    def __init__(
        self,
        width: int,
        bottleneck: int = 64,
        token_gate: bool = False,
        scale: float | None = None,
        model: str = "",
        strength: float = 1.0,
    ) -> None:
        super().__init__()
        self.width, self.model, self.scale, self.strength = width, model, scale or 1.0, strength
        self.norm = nn.LayerNorm(width)
        self.down = nn.Linear(width, bottleneck)
        self.up = nn.Linear(bottleneck, width)
        self.gate = nn.Parameter(torch.tensor(INITIAL_GATE))
        self.token_gate = nn.Linear(bottleneck, width) if token_gate else None
        sizes = {"width": width, "bottleneck": bottleneck, "token_gate": token_gate}
        self.arguments: dict[str, Any] = sizes | {"scale": scale, "model": model}
        if scale:
            nn.init.zeros_(self.up.weight)
            nn.init.zeros_(self.up.bias)

    def forward(self, tokens: Tensor) -> Tensor:
        """Filter one image's tokens × width, or a batch of them. Keeps their dtype and device."""
        self.check_width(tokens.shape[-1])
        return self.transform(tokens.to(self.gate), self.strength).to(tokens)

    def transform(self, tokens: Tensor, strength: float) -> Tensor:
        hidden = nn.functional.gelu(self.down(self.norm(tokens)))
        update = self.up(hidden)
        if self.token_gate is not None:
            update = update * self.token_gate(hidden).sigmoid()
        return tokens + strength * self.gate * self.scale * update

    def check_width(self, width: int) -> None:
        if width != self.width:
            raise ModelingError(
                f"This filter takes tokens of width {self.width}, from {self.model}; "
                f"these have width {width}."
            )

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
            "arguments": json.dumps(self.arguments | {"strength": self.strength}),
        }
        with atomic_file(path) as file:
            file.write(save({k: v.cpu() for k, v in self.state_dict().items()}, metadata))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            with safe_open(path, "pt") as file:
                metadata, names = file.metadata() or {}, file.keys()
                if metadata["format"] != FORMAT:
                    raise KeyError("format")
                if int(metadata["format_version"]) > FORMAT_VERSION:
                    raise ModelingError(f"{path} comes from a newer Pairveil. Upgrade Pairveil.")
                arguments = dict(json.loads(metadata["arguments"]))
                loaded = cls(**{k: value for k, value in arguments.items() if value is not None})
                loaded.load_state_dict({name: file.get_tensor(name) for name in names})
        except FileNotFoundError:
            raise ModelingError(f"{path} does not exist.") from None
        except (SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError):
            raise ModelingError(
                f"{path} is not a token filter. Give the filter.safetensors of a run."
            ) from None
        return loaded.eval().requires_grad_(False)
