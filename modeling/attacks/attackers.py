"""Attackers that read private attributes from tokens.

Fresh attackers train on the filtered tokens; transfer attackers train on raw ones. All are tuned
on a part of the training split, and start from the same weights and order under every method.
"""

import statistics
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from modeling.attacks import views as attack_views
from modeling.attacks.networks import (
    NO_LABEL,
    Attacker,
    AttentionPool,
    Bridge,
    Perceptron,
    Schedule,
    fit,
)
from modeling.defences.tgap.objective import Labels
from modeling.metrics import balanced_accuracy
from modeling.settings import Settings
from modeling.vlm.token_statistics import mean_and_deviation

# The predicted class of each held-out record that has a label, by attribute.
Predictions = dict[str, list[int]]

POOLINGS: dict[str, Callable[[Tensor], Tensor]] = {
    "mean": lambda tokens: tokens.mean(0, keepdim=True),
    "max": lambda tokens: tokens.amax(0, keepdim=True),
}
TUNING_SHARE = 0.2
LINEAR_STRENGTHS = (0.003, 0.03, 0.3, 10.0)
HIDDEN, QUERIES = 128, 2
MLP_SCHEDULE = Schedule(epochs=30, batch_size=32, learning_rate=2e-3, weight_decay=0.1)
ATTENTION_SCHEDULE = Schedule(epochs=25, batch_size=16, learning_rate=2e-3, weight_decay=0.1)


@dataclass(frozen=True)
class Bank:
    """One tensor of tokens for each record."""

    train: Sequence[Tensor]
    held_out: Sequence[Tensor]

    @classmethod
    def cut(cls, records: Sequence[Tensor], train: int) -> "Bank":
        return cls(records[:train], records[train:])

    @property
    def records(self) -> list[Tensor]:
        return [*self.train, *self.held_out]

    def map(self, change: Callable[[Tensor], Tensor]) -> "Bank":
        return Bank(*([change(each.float()) for each in side] for side in vars(self).values()))

    def standardised(self) -> "Bank":
        mean, deviation = mean_and_deviation(self.train)
        return self.map(lambda tokens: (tokens - mean) / deviation)


class Attack:
    def __init__(
        self,
        train: Sequence[Labels],
        held_out: Sequence[Labels],
        class_counts: Mapping[str, int],
        decoder: Any,
        settings: Settings,
        seed: int,
    ) -> None:
        self.counts = {k: n for k, n in class_counts.items() if any(k in each for each in held_out)}
        self.train, self.held_out = (
            {k: torch.tensor([each.get(k, NO_LABEL) for each in side]) for k in self.counts}
            for side in (train, held_out)
        )
        self.decoder, self.settings, self.seed = decoder, settings, seed
        order = torch.randperm(len(train), generator=torch.Generator().manual_seed(seed)).tolist()
        cut = max(1, round(TUNING_SHARE * len(order)))
        self.tuning, self.fitting = order[:cut], order[cut:]

    @property
    def truth(self) -> Predictions:
        return self._labelled(self.held_out)

    def run(
        self, raw: Bank, filtered: Bank, columns: Sequence[int]
    ) -> dict[str, dict[str, Predictions]]:
        """`columns` has the width of each record's grid of tokens, training records first."""
        if not self.counts:
            return {"fresh": {}, "transfer": {}}
        fresh: dict[str, Predictions] = {}
        for name, pool in POOLINGS.items():
            pooled = filtered.map(pool).standardised()
            fresh |= {f"linear_{name}": self._linear(pooled), f"mlp_{name}": self._mlp(pooled)}
        tokens = filtered.standardised()
        features = tokens.map(attack_views.random_features(raw.train[0].shape[1], self.seed))
        fresh["linear_features"] = self._linear(features.standardised())
        fresh |= self._token_readers(tokens)
        moved = list(map(attack_views.distances, raw.records, filtered.records))
        if any(each.any() for each in moved):
            views = {
                "changed_tokens": map(attack_views.changes, moved),
                "beside_changes": map(attack_views.beside_changes, tokens.records, moved, columns),
            }
            for name, view in views.items():
                fresh[name] = self._linear(Bank.cut(list(view), len(raw.train)).standardised())
        crossed = Bank(raw.train, filtered.held_out).map(POOLINGS["mean"]).standardised()
        transfer = {"linear": self._linear(crossed), "mlp": self._mlp(crossed)}
        return {"fresh": fresh, "transfer": transfer}

    def _linear(self, bank: Bank) -> Predictions:
        features, held_out = torch.cat(list(bank.train)), torch.cat(list(bank.held_out))
        predicted = {}
        for name, labels in self.train.items():
            fitting, tuning = (
                [n for n in part if labels[n] != NO_LABEL] for part in (self.fitting, self.tuning)
            )
            ratings = {
                strength: balanced_accuracy(
                    labels[tuning].tolist(),
                    _regress(features[fitting], labels[fitting], features[tuning], strength),
                )
                for strength in LINEAR_STRENGTHS
                if tuning and len(labels[fitting].unique()) > 1
            }
            best = max(ratings, key=ratings.__getitem__, default=LINEAR_STRENGTHS[1])
            both = fitting + tuning
            predicted[name] = torch.tensor(_regress(features[both], labels[both], held_out, best))
        return self._labelled(predicted)

    def _mlp(self, bank: Bank) -> Predictions:
        torch.manual_seed(self.seed)
        attacker = Attacker(Perceptron(bank.train[0].shape[1], HIDDEN), HIDDEN, self.counts)
        return self._predict(self._tuned(attacker, bank, MLP_SCHEDULE), bank)

    def _token_readers(self, bank: Bank) -> dict[str, Predictions]:
        torch.manual_seed(self.seed)
        pool = AttentionPool(bank.train[0].shape[1], HIDDEN, QUERIES)
        reader = self._tuned(
            Attacker(pool, HIDDEN * QUERIES, self.counts), bank, ATTENTION_SCHEDULE
        )
        found = {"attention": self._predict(reader, bank)}
        settings = self.settings
        if not settings.bridge_epochs:
            return found
        if settings.bridge_pooled:
            # The language model then reads two tokens an image, which a CPU can afford.
            pool.cpu().requires_grad_(False)
            bank = bank.map(lambda each: pool(each[None], torch.ones(1, len(each)).bool())[0])
        torch.manual_seed(self.seed)
        body = Bridge(bank.train[0].shape[1], self.decoder)
        bridge = Attacker(body, self.decoder.config.hidden_size, self.counts)
        schedule = Schedule(
            settings.bridge_epochs,
            settings.bridge_batch_size,
            settings.bridge_learning_rate,
            weight_decay=1e-4,
            gradient_clip=0.3,
        )
        fit(bridge.to(self.decoder.device), bank.train, self.train, schedule, self.seed)
        return found | {"llm_bridge": self._predict(bridge, bank)}

    def _tuned(self, attacker: Attacker, bank: Bank, schedule: Schedule) -> Attacker:
        def merit(candidate: Attacker) -> float:
            ratings = []
            for name, logits in candidate.logits([bank.train[n] for n in self.tuning]).items():
                labels = self.train[name][self.tuning]
                if (known := labels != NO_LABEL).any():
                    guesses = logits.argmax(1)[known].tolist()
                    ratings.append(balanced_accuracy(labels[known].tolist(), guesses))
            return statistics.fmean(ratings or [0.0])

        inputs = [bank.train[n] for n in self.fitting]
        labels = {name: each[self.fitting] for name, each in self.train.items()}
        return fit(attacker.to(self.decoder.device), inputs, labels, schedule, self.seed, merit)

    def _predict(self, attacker: Attacker, bank: Bank) -> Predictions:
        return self._labelled({k: v.argmax(1) for k, v in attacker.logits(bank.held_out).items()})

    def _labelled(self, classes: Mapping[str, Tensor]) -> Predictions:
        return {k: each[self.held_out[k] != NO_LABEL].tolist() for k, each in classes.items()}


def _regress(features: Tensor, labels: Tensor, asked: Tensor, strength: float) -> list[int]:
    model = LogisticRegression(C=strength, class_weight="balanced", max_iter=200)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return list(model.fit(features.numpy(), labels.numpy()).predict(asked.numpy()).tolist())
