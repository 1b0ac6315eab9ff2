"""Classifies each token alone, so that one telling token among hundreds is enough."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, linear

from modeling.attacks.base import AttackData, Attacker, Classes
from modeling.attacks.classifiers import Network, Schedule

# Single fits vary widely, so several vote.
MEMBERS = 6
SHARE_SHOWN, DROPOUT = 0.5, 0.2
EPOCHS, BATCH_SIZE = 30, 16
# The learning rate is this ÷ √width, so that logits move alike at every width.
STEP = 0.06
HIDDEN_LOGIT = -1e4
WEIGHTS = "token_ensemble"


class TokenEnsemble(Attacker):
    def predict(self, data: AttackData) -> Classes:
        torch.manual_seed(data.seed)
        width = data.filtered[0].shape[1]
        network = _Ensemble(nn.Identity(), width, data, members=MEMBERS)
        schedule = Schedule(EPOCHS, BATCH_SIZE, STEP / width**0.5)
        guesses = network.fit_predict(data.standardised, schedule, early_stopping=False)
        data.shared[WEIGHTS] = dict(zip(("mean", "deviation"), data.moments, strict=True)) | {
            f"{name}.{part}": each.cpu()
            for name, head in zip(data.class_counts, network.heads, strict=True)
            for part, each in head.state_dict().items()
        }
        return guesses


def vote(weights: Mapping[str, Tensor], attribute: str, tokens: Tensor) -> Tensor:
    """Each class's probability for one image, from the weights that `predict` leaves behind."""
    standard = (tokens - weights["mean"]) / weights["deviation"]
    logits = linear(standard, weights[f"{attribute}.weight"], weights[f"{attribute}.bias"])
    return logits.unflatten(-1, (-1, MEMBERS)).logsumexp(0).softmax(0).mean(-1)


class _Ensemble(Network):
    """Linear layers on each token, pooled by log-sum-exp. Each trains on its own random tokens."""

    def forward(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        """In training records × classes × members, and afterwards the members' mean vote."""
        tokens, mask = self.padded(inputs)
        shown = mask[..., None, None].expand(-1, -1, 1, MEMBERS)
        if self.training:
            tokens = dropout(tokens, DROPOUT)
            shown = shown & (torch.rand(shown.shape, device=self.device) < SHARE_SHOWN)
        pooled = {}
        for name, head in zip(self.data.class_counts, self.heads, strict=True):
            logits = head(tokens).unflatten(-1, (-1, MEMBERS)).masked_fill(~shown, HIDDEN_LOGIT)
            logits = logits.logsumexp(1).cpu()
            pooled[name] = logits if self.training else logits.softmax(1).mean(-1)
        return pooled

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        each_member = labels[:, None].expand(-1, MEMBERS)
        return cross_entropy(logits, each_member, reduction="none").mean(1)
