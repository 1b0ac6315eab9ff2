"""The networks that attackers train, and the loop that trains them."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

NO_LABEL = -100
LOGIT_LIMIT = 20.0
BRIDGE_HIDDEN = 1024


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    gradient_clip: float = 1.0


class Attacker(nn.Module):
    """A body that makes features of padded tokens, and a head for each attribute."""

    def __init__(self, body: nn.Module, features: int, class_counts: Mapping[str, int]) -> None:
        super().__init__()
        self.body = body
        self.heads = nn.ModuleDict({k: nn.Linear(features, n) for k, n in class_counts.items()})

    def forward(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        device = next(self.heads.parameters()).device
        tokens = nn.utils.rnn.pad_sequence(list(inputs), batch_first=True).to(device, torch.float32)
        real = torch.arange(tokens.shape[1]) < torch.tensor([[len(each)] for each in inputs])
        features = self.body(tokens, real.to(device)).flatten(1)
        return {
            k: head(features).clamp(-LOGIT_LIMIT, LOGIT_LIMIT) for k, head in self.heads.items()
        }

    @torch.no_grad()
    def logits(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        self.eval()
        parts = [self(inputs[start : start + 32]) for start in range(0, len(inputs), 32)]
        return {name: torch.cat([part[name] for part in parts]).cpu() for name in self.heads}


class Perceptron(nn.Module):
    """For an image that is already pooled into one token."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Dropout(0.2), nn.Linear(width, hidden), nn.GELU())

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        features: Tensor = self.layers(tokens)
        return features


class AttentionPool(nn.Module):
    """Learns which tokens to read. Gives one vector for each of its queries."""

    def __init__(self, width: int, hidden: int, queries: int) -> None:
        super().__init__()
        self.values = nn.Sequential(nn.Linear(width, hidden), nn.GELU())
        self.scores = nn.Linear(hidden, queries)

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        values: Tensor = self.values(tokens)
        weights = self.scores(values).masked_fill(~real[..., None], -torch.inf).softmax(1)
        pooled: Tensor = weights.transpose(1, 2) @ values
        return pooled


class Bridge(nn.Module):
    """Maps tokens into a frozen language model, and averages the states that come out."""

    def __init__(self, width: int, decoder: Any) -> None:
        super().__init__()
        # The bound method keeps the frozen model out of this one's parameters and state.
        self.decode, self.decoder_dtype = decoder.__call__, decoder.dtype
        self.layers = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, BRIDGE_HIDDEN),
            nn.GELU(),
            nn.Linear(BRIDGE_HIDDEN, decoder.config.hidden_size),
        )

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        embeddings = self.layers(tokens).to(self.decoder_dtype)
        states = self.decode(inputs_embeds=embeddings, use_cache=False).last_hidden_state.float()
        mean: Tensor = (states * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        return mean


def fit(
    attacker: Attacker,
    inputs: Sequence[Tensor],
    labels: Mapping[str, Tensor],
    schedule: Schedule,
    seed: int,
    merit: Callable[[Attacker], float] | None = None,
) -> Attacker:
    """Train with classes weighted equally. With `merit`, keep the epoch that it rates best."""
    optimizer = torch.optim.AdamW(
        attacker.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay
    )
    shuffler = torch.Generator().manual_seed(seed)
    weights = {name: _balancing_weights(each) for name, each in labels.items()}
    best, best_state = -torch.inf, None
    for _ in range(schedule.epochs):
        attacker.train()
        for batch in torch.randperm(len(inputs), generator=shuffler).split(schedule.batch_size):
            losses = [
                nn.functional.cross_entropy(logits.cpu(), labels[name][batch], reduction="none")
                * weights[name][batch]
                for name, logits in attacker([inputs[n] for n in batch.tolist()]).items()
            ]
            optimizer.zero_grad()
            torch.autograd.backward(torch.stack(losses).mean())
            nn.utils.clip_grad_norm_(attacker.parameters(), schedule.gradient_clip)
            optimizer.step()
        if merit and (rating := merit(attacker)) >= best:
            best, best_state = rating, copy.deepcopy(attacker.state_dict())
    if best_state:
        attacker.load_state_dict(best_state)
    return attacker.eval()


def _balancing_weights(labels: Tensor) -> Tensor:
    _, kind, counts = labels.unique(return_inverse=True, return_counts=True)
    weights: Tensor = (labels != NO_LABEL) / counts[kind]
    return weights * len(labels) / weights.sum().clamp(min=1)
