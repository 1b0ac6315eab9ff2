"""The contract of an attacker."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from modeling.settings import Settings
from modeling.vlm.token_statistics import token_moments

NO_LABEL = -100
TUNING_SHARE = 0.2
# For each attribute, a class number for each record.
Classes = Mapping[str, Tensor]


@dataclass
class AttackData:
    """Lists have the training records and then the held-out ones. `labels` has only the first."""

    raw: Sequence[Tensor]  # tokens × width
    filtered: Sequence[Tensor]
    columns: Sequence[int]  # how many tokens make a row of the picture
    labels: Classes
    class_counts: Mapping[str, int]
    decoder: Any  # a frozen language model, on the device to train on
    settings: Settings
    seed: int
    # For work that one attacker leaves to a later one.
    shared: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.train_size = len(next(iter(self.labels.values())))
        order = torch.randperm(self.train_size, generator=self.generator()).tolist()
        cut = max(1, round(TUNING_SHARE * self.train_size))
        self.tuning, self.fitting = order[:cut], order[cut:]

    def generator(self) -> torch.Generator:
        return torch.Generator().manual_seed(self.seed)

    def standardise(self, inputs: Iterable[Tensor]) -> list[Tensor]:
        """By the mean and deviation of the training records."""
        exact = [each.float() for each in inputs]
        mean, deviation = token_moments(exact[: self.train_size])
        return [(each - mean) / deviation for each in exact]

    @cached_property
    def standardised(self) -> list[Tensor]:
        return self.standardise(self.filtered)

    @cached_property
    def moved(self) -> list[Tensor]:
        """How far the filter moved each token. Empty if none moved, or their number changed."""
        pairs = list(zip(self.raw, self.filtered, strict=True))
        if any(old.shape != new.shape for old, new in pairs):
            return []
        distances = [(new.float() - old.float()).norm(dim=-1) for old, new in pairs]
        return distances if any(each.any() for each in distances) else []


class Attacker(ABC):
    # A "fresh" attacker trains on filtered tokens, and a "transfer" one on raw tokens.
    kind = "fresh"

    @abstractmethod
    def predict(self, data: AttackData) -> Classes | None:
        """The held-out records' classes, or None where this attacker has nothing to read."""
