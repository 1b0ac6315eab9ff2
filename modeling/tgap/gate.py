"""The first stage of a hardened filter: replace the tokens that look most like private evidence."""

import torch
from torch import Tensor, nn

HIDDEN = 64


class EvidenceGate(nn.Module):
    """Scores each token, and swaps the highest `share` of an image's tokens for the mean token.

    Every image loses as many tokens, so that their count says nothing about it.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int, share: float) -> None:
        super().__init__()
        self.share = share
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self.scorer = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(width, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, 1)
        )

    def standardise(self, tokens: Tensor) -> Tensor:
        return (tokens - self.mean) / self.deviation

    def scores(self, tokens: Tensor) -> Tensor:
        logits: Tensor = self.scorer(self.standardise(tokens))
        return logits[..., 0]

    def forward(self, tokens: Tensor, strength: float = 1.0) -> Tensor:
        count = round(min(1.0, self.share * strength) * tokens.shape[-2])
        scores = self.scores(tokens)
        chosen = torch.zeros_like(scores).scatter(-1, scores.topk(count).indices, 1).bool()
        return torch.where(chosen[..., None], self.mean, tokens)
