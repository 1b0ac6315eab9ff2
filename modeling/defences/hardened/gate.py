"""The first stage of a hardened filter: replace the tokens that look most like private evidence."""

import torch
from torch import Tensor, nn

from modeling.defences.hardened.leace import Eraser
from modeling.defences.hardened.levelling import Leveller

HIDDEN = 64


class EvidenceGate(nn.Module):
    """Scores each token, and swaps the highest `share` of an image's tokens for the mean token.

    Every image loses as many tokens, so that their count says nothing about it. The tokens that
    stay pass an eraser with `eraser_directions`, and are levelled with `gist_directions`.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(
        self,
        width: int,
        share: float,
        gist_directions: int | None = None,
        eraser_directions: int | None = None,
    ) -> None:
        super().__init__()
        self.share = share
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self.scorer = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(width, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, 1)
        )
        self.leveller = None if gist_directions is None else Leveller(width, gist_directions)
        self.eraser = None if eraser_directions is None else Eraser(width, eraser_directions)

    def standardise(self, tokens: Tensor) -> Tensor:
        return (tokens - self.mean) / self.deviation

    def scores(self, tokens: Tensor) -> Tensor:
        logits: Tensor = self.scorer(self.standardise(tokens))
        return logits[..., 0]

    def kept(self, tokens: Tensor, strength: float = 1.0) -> Tensor:
        count = round(min(1.0, self.share * strength) * tokens.shape[-2])
        scores = self.scores(tokens)
        return torch.ones_like(scores).scatter(-1, scores.topk(count).indices, 0).bool()

    def forward(self, tokens: Tensor, strength: float = 1.0) -> Tensor:
        kept = self.kept(tokens, strength)
        if self.eraser is not None:
            tokens = self.eraser(tokens, strength)
        if self.leveller is not None:
            tokens = self.leveller(tokens, kept)
        return torch.where(kept[..., None], tokens, self.mean)
