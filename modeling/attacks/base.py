"""The contract of an attacker."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from modeling.settings import Settings
from modeling.vlm.token_bank import Lazy
from modeling.vlm.token_statistics import token_moments

NO_LABEL = -100
TUNING_SHARE = 0.2
# For each attribute, a class number for each record.
Classes = Mapping[str, Tensor]


@dataclass
class AttackData:
    """`filtered` and `columns` have the training records, and then those to be predicted.

    `raw` and `labels` have only the first. Tokens are read when they are asked for.
    """

    raw: Sequence[Tensor]  # tokens × width
    filtered: Sequence[Tensor]
    columns: Sequence[int]  # how many tokens make a row of the picture
    labels: Classes
    class_counts: Mapping[str, int]
    decoder: Any  # a frozen language model on `device`, or None
    settings: Settings
    seed: int
    device: Any = "cpu"
    # The language models of further bridge attackers, by name.
    other_decoders: Mapping[str, Any] = field(default_factory=dict)
    # For work that several attackers need, so that the first does it for all.
    shared: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.train_size = len(next(iter(self.labels.values())))
        order = torch.randperm(self.train_size, generator=self.generator()).tolist()
        cut = max(1, round(TUNING_SHARE * self.train_size))
        self.tuning, self.fitting = order[:cut], order[cut:]

    def generator(self) -> torch.Generator:
        return torch.Generator().manual_seed(self.seed)

    def standardise(
        self, inputs: Sequence[Tensor], moments: tuple[Tensor, Tensor] | None = None
    ) -> Sequence[Tensor]:
        """By the mean and deviation of the training records."""
        mean, deviation = moments or token_moments(inputs[: self.train_size])
        return Lazy(lambda each: (each - mean) / deviation, inputs)

    @cached_property
    def moments(self) -> tuple[Tensor, Tensor]:
        return token_moments(self.filtered[: self.train_size])

    @cached_property
    def standardised(self) -> Sequence[Tensor]:
        return self.standardise(self.filtered, self.moments)


class Attacker(ABC):
    # A "fresh" attacker trains on filtered tokens, and a "transfer" one on raw tokens.
    kind = "fresh"

    @abstractmethod
    def predict(self, data: AttackData) -> Classes | None:
        """The held-out records' classes, or None where this attacker has nothing to read."""
