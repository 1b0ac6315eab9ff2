"""The classifiers that attackers train. `inputs` has a tensor of vectors × width for each record.

Each weighs the classes equally, and starts from the same weights and order under every defence.
"""

import copy
import statistics
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from modeling.attacks.base import NO_LABEL, AttackData, Classes
from modeling.evaluation.attack_scores import balanced_accuracy

C_VALUES = (0.003, 0.03, 0.3, 10.0)
HIDDEN = 128
LOGIT_LIMIT = 20.0
PREDICTION_BATCH = 32


class Schedule(NamedTuple):
    epochs: int
    batch_size: int
    learning_rate: float = 2e-3
    weight_decay: float = 0.1
    gradient_clip: float = 1.0


def linear(data: AttackData, inputs: Sequence[Tensor]) -> Classes:
    """Logistic regression on one vector a record, with C chosen on the tuning records."""
    features = torch.cat(data.standardise(inputs)).numpy()

    def fit(labels: Tensor, rows: list[int], c: float) -> LogisticRegression:
        model = LogisticRegression(C=c, class_weight="balanced", max_iter=200)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return model.fit(features[rows], labels[rows].numpy())

    def predict(labels: Tensor) -> Tensor:
        fitting, tuning = _labelled(labels, data.fitting), _labelled(labels, data.tuning)
        scores = {
            c: balanced_accuracy(labels[tuning], fit(labels, fitting, c).predict(features[tuning]))
            for c in C_VALUES
            if tuning and len(labels[fitting].unique()) > 1
        }
        best = max(scores, key=scores.__getitem__, default=C_VALUES[1])
        return torch.tensor(fit(labels, fitting + tuning, best).predict(features[len(labels) :]))

    return {name: predict(labels) for name, labels in data.labels.items()}


def mlp(data: AttackData, inputs: Sequence[Tensor]) -> Classes:
    """A perceptron with one hidden layer, on one vector a record."""
    torch.manual_seed(data.seed)
    body = _Perceptron(nn.Dropout(0.2), nn.Linear(inputs[0].shape[1], HIDDEN), nn.GELU())
    return Network(body, HIDDEN, data).fit_predict(data.standardise(inputs), Schedule(30, 32))


class _Perceptron(nn.Sequential):
    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        return super().forward(tokens)


class Network(nn.Module):
    """A head for each attribute, on `body(padded tokens, mask of the real ones)`."""

    def __init__(self, body: nn.Module, features: int, data: AttackData) -> None:
        super().__init__()
        self.body, self.data, self.device = body, data, data.decoder.device
        self.heads = nn.ModuleList(nn.Linear(features, n) for n in data.class_counts.values())
        self.to(self.device)

    def forward(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        tokens = nn.utils.rnn.pad_sequence(list(inputs), batch_first=True)
        mask = torch.arange(tokens.shape[1]) < torch.tensor([[len(each)] for each in inputs])
        features = self.body(tokens.to(self.device), mask.to(self.device)).flatten(1)
        logits = dict(
            zip(self.data.class_counts, (head(features).cpu() for head in self.heads), strict=True)
        )
        return {name: each.clamp(-LOGIT_LIMIT, LOGIT_LIMIT) for name, each in logits.items()}

    def fit_predict(
        self, inputs: Sequence[Tensor], schedule: Schedule, early_stopping: bool = True
    ) -> Classes:
        """Early stopping sets the tuning records aside, and keeps their best epoch."""
        data, best = self.data, -1.0
        rows = torch.tensor(data.fitting) if early_stopping else torch.arange(data.train_size)
        weights = {name: _balancing_weights(each[rows]) for name, each in data.labels.items()}
        optimizer = torch.optim.AdamW(
            self.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay
        )
        shuffler = data.generator()
        for _ in range(schedule.epochs):
            self.train()
            for batch in torch.randperm(len(rows), generator=shuffler).split(schedule.batch_size):
                losses = [
                    cross_entropy(logits, data.labels[name][rows[batch]], reduction="none")
                    * weights[name][batch]
                    for name, logits in self([inputs[n] for n in rows[batch]]).items()
                ]
                optimizer.zero_grad()
                torch.stack(losses).mean().backward()
                nn.utils.clip_grad_norm_(self.parameters(), schedule.gradient_clip)
                optimizer.step()
            if (score := self._tuning_score(inputs) if early_stopping else 0) >= best:
                best, best_state = score, copy.deepcopy(self.state_dict())
        self.load_state_dict(best_state)
        return self.predict(inputs[data.train_size :])

    def _tuning_score(self, inputs: Sequence[Tensor]) -> float:
        scores = []
        for name, guesses in self.predict([inputs[n] for n in self.data.tuning]).items():
            labels = self.data.labels[name][self.data.tuning]
            if (known := labels != NO_LABEL).any():
                scores.append(balanced_accuracy(labels[known], guesses[known]))
        return statistics.fmean(scores or [0])

    @torch.no_grad()
    def predict(self, inputs: Sequence[Tensor]) -> Classes:
        self.eval()
        starts = range(0, len(inputs), PREDICTION_BATCH)
        parts = [self(inputs[start : start + PREDICTION_BATCH]) for start in starts]
        return {name: torch.cat([part[name] for part in parts]).argmax(1) for name in parts[0]}


def _labelled(labels: Tensor, rows: list[int]) -> list[int]:
    return [n for n in rows if labels[n] != NO_LABEL]


def _balancing_weights(labels: Tensor) -> Tensor:
    _, classes, counts = labels.unique(return_inverse=True, return_counts=True)
    weights = (labels != NO_LABEL) / counts[classes]
    return weights * len(labels) / weights.sum().clamp(min=1)
