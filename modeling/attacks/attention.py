"""Learns which tokens to read."""

import torch
from torch import Tensor, nn

from modeling.attacks.base import AttackData, Attacker, Classes
from modeling.attacks.classifiers import HIDDEN, Network, Schedule

QUERIES = 2


class Attention(Attacker):
    def predict(self, data: AttackData) -> Classes:
        torch.manual_seed(data.seed)
        pool = data.shared["attention_pool"] = AttentionPool(data.filtered[0].shape[1])
        network = Network(pool, HIDDEN * QUERIES, data)
        return network.fit_predict(data.standardised, Schedule(epochs=25, batch_size=16))


class AttentionPool(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.values = nn.Sequential(nn.Linear(width, HIDDEN), nn.GELU())
        self.scores = nn.Linear(HIDDEN, QUERIES)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        values = self.values(tokens)
        weights = self.scores(values).masked_fill(~mask[..., None], -torch.inf).softmax(1)
        return weights.transpose(1, 2) @ values  # records × queries × hidden
