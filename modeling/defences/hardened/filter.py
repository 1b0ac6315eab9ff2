"""The hardened filter at inference. Attributes' names are those of the tensors in its file."""

from typing import Self

import torch
from torch import Tensor, nn

from modeling.defences.hardened.leace import Eraser
from modeling.defences.hardened.levelling import Leveller
from modeling.defences.tgap.adapter import Adapter

HIDDEN = 64


class EvidenceRemover(nn.Module):
    """Scores each token, and swaps the highest `share` of an image's tokens for the mean token.

    Every image loses as many tokens, so that their count says nothing about it. The tokens that
    stay pass the eraser and the leveller, where there is one.
    """

    def __init__(self, width: int, share: float) -> None:
        super().__init__()
        self.share = share
        self.mean = nn.Buffer(torch.zeros(width))
        self.deviation = nn.Buffer(torch.ones(width))
        self.scorer = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(width, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, 1)
        )
        self.leveller: Leveller | None = None
        self.eraser: Eraser | None = None

    def standardise(self, tokens: Tensor) -> Tensor:
        return (tokens - self.mean) / self.deviation

    def scores(self, tokens: Tensor) -> Tensor:
        return self.scorer(self.standardise(tokens))[..., 0]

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


class HardenedFilter(Adapter):
    """An evidence remover, on which `strength` acts, and then TGAP's adapter.

    With no `replaced_share` it is the adapter alone, so it opens TGAP's files too.
    """

    def __init__(
        self,
        width: int,
        bottleneck: int = 64,
        token_gate: bool = False,
        scale: float | None = None,
        model: str = "",
        replaced_share: float | None = None,
        strength: float = 1.0,
        gist_directions: int | None = None,
        eraser_directions: int | None = None,
    ) -> None:
        super().__init__(width, bottleneck, token_gate, scale, model, strength)
        self.arguments |= {
            "replaced_share": replaced_share,
            "gist_directions": gist_directions,
            "eraser_directions": eraser_directions,
        }
        self.evidence: EvidenceRemover | None = None
        if replaced_share is not None:
            self.evidence = EvidenceRemover(width, replaced_share)
            if gist_directions is not None:
                self.evidence.leveller = Leveller(width, gist_directions)
            if eraser_directions is not None:
                self.evidence.eraser = Eraser(width, eraser_directions)

    @classmethod
    def join(cls, remover: EvidenceRemover, adapter: Adapter) -> Self:
        joined = cls(
            **adapter.arguments,
            replaced_share=remover.share,
            strength=adapter.strength,
            gist_directions=len(remover.leveller.gist) if remover.leveller else None,
            eraser_directions=len(remover.eraser.readers) if remover.eraser else None,
        )
        joined.load_state_dict(adapter.state_dict() | remover.state_dict(prefix="evidence."))
        return joined

    def transform(self, tokens: Tensor, strength: float) -> Tensor:
        if self.evidence is None:
            return super().transform(tokens, strength)
        return super().transform(self.evidence(tokens, strength), 1.0)
