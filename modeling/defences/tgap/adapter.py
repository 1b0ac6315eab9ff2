"""TGAP's filter."""

import torch
from torch import Tensor, nn

from modeling.defences.filters import Filter

INITIAL_GATE = 0.1


class Adapter(Filter):
    """The gated residual adapter: tokens + gate × token gate × MLP(LayerNorm(tokens)).

    With `scale` (the tokens' deviation) the update is in the tokens' own units, and begins at zero.
    `strength` multiplies the update.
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
        sizes = {"bottleneck": bottleneck, "token_gate": token_gate, "scale": scale}
        super().__init__(width, model, strength, **sizes)
        self.scale = scale or 1.0
        self.norm = nn.LayerNorm(width)
        self.down = nn.Linear(width, bottleneck)
        self.up = nn.Linear(bottleneck, width)
        self.gate = nn.Parameter(torch.tensor(INITIAL_GATE))
        self.token_gate = nn.Linear(bottleneck, width) if token_gate else None
        if scale:
            nn.init.zeros_(self.up.weight)
            nn.init.zeros_(self.up.bias)

    def transform(self, tokens: Tensor, strength: float) -> Tensor:
        hidden = nn.functional.gelu(self.down(self.norm(tokens)))
        update = self.up(hidden)
        if self.token_gate is not None:
            update = update * self.token_gate(hidden).sigmoid()
        return tokens + strength * self.gate * self.scale * update
