"""Learns which tokens to read."""

import torch
from torch import Tensor, nn

from modeling.attacks.base import AttackData, Attacker, Classes
from modeling.attacks.classifiers import HIDDEN, Network, Schedule

QUERIES = 2


class Attention(Attacker):
    def predict(self, data: AttackData) -> Classes:
        return trained_attention(data).predict(data.standardised[data.train_size :])


def trained_attention(data: AttackData) -> Network:
    if "attention" not in data.shared:
        torch.manual_seed(data.seed)
        network = Network(AttentionPool(data.filtered[0].shape[1]), HIDDEN * QUERIES, data)
        data.shared["attention"] = network.fit(data.standardised, Schedule(25, 16))
    trained: Network = data.shared["attention"]
    return trained


class AttentionPool(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.values = nn.Sequential(nn.Linear(width, HIDDEN), nn.GELU())
        self.scores = nn.Linear(HIDDEN, QUERIES)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        values = self.values(tokens)
        weights = self.scores(values).masked_fill(~mask[..., None], -torch.inf).softmax(1)
        return weights.transpose(1, 2) @ values  # records × queries × hidden
