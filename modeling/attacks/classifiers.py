"""The classifiers that attackers train. `inputs` has a tensor of vectors × width for each record.

Each weighs the classes equally, and starts from the same weights and order under every defence.
"""

import copy
import statistics
import warnings
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from modeling.attacks.base import NO_LABEL, AttackData, Classes
from modeling.evaluation.attack_scores import balanced_accuracy
from modeling.memory import in_batches
from modeling.vlm.token_bank import Lazy

C_VALUES = (0.003, 0.03, 0.3, 10.0)
HIDDEN = 128
LOGIT_LIMIT = 20.0
PREDICTION_BATCH = 16


class Schedule(NamedTuple):
    epochs: int
    batch_size: int
    learning_rate: float = 2e-3
    weight_decay: float = 0.1
    gradient_clip: float = 1.0


def linear(data: AttackData, inputs: Sequence[Tensor]) -> Classes:
    """Logistic regression on one vector a record, with C chosen on the tuning records."""
    features = torch.cat(list(data.standardise(inputs))).numpy()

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
    return Network(body, HIDDEN, data).fit_predict(list(data.standardise(inputs)), Schedule(30, 32))


class _Perceptron(nn.Sequential):
    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        return super().forward(tokens)


class Network(nn.Module):
    """A head for each attribute, on `body(padded tokens, mask of the real ones)`."""

    def __init__(self, body: nn.Module, features: int, data: AttackData, members: int = 1) -> None:
        super().__init__()
        self.body, self.data, self.device = body, data, data.device
        counts = data.class_counts.values()
        self.heads = nn.ModuleList(nn.Linear(features, n * members) for n in counts)
        self.to(self.device)

    def padded(self, inputs: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        batch = list(inputs)
        tokens = nn.utils.rnn.pad_sequence(batch, batch_first=True)
        mask = torch.arange(tokens.shape[1]) < torch.tensor([[len(each)] for each in batch])
        return tokens.to(self.device), mask.to(self.device)

    def forward(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        features = self.body(*self.padded(inputs)).flatten(1)
        logits = (head(features).cpu().clamp(-LOGIT_LIMIT, LOGIT_LIMIT) for head in self.heads)
        return dict(zip(self.data.class_counts, logits, strict=True))

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        return cross_entropy(logits, labels, reduction="none")

    def fit_predict(
        self, inputs: Sequence[Tensor], schedule: Schedule, early_stopping: bool = True
    ) -> Classes:
        return self.fit(inputs, schedule, early_stopping).predict(inputs[self.data.train_size :])

    def fit(
        self, inputs: Sequence[Tensor], schedule: Schedule, early_stopping: bool = True
    ) -> Self:
        """Early stopping sets the tuning records aside, and keeps their best epoch."""
        data, best, best_state = self.data, -1.0, None
        rows = torch.tensor(data.fitting) if early_stopping else torch.arange(data.train_size)
        weights = {name: _balancing_weights(each[rows]) for name, each in data.labels.items()}
        parameters = list(self.parameters())
        optimizer = torch.optim.AdamW(
            parameters, schedule.learning_rate, weight_decay=schedule.weight_decay
        )

        def gradients(whole: int, part: Sequence[int]) -> tuple[Tensor, ...]:
            chosen = rows[part]
            losses = [
                self.loss(logits, data.labels[name][chosen]) * weights[name][part]
                for name, logits in self([inputs[n] for n in chosen.tolist()]).items()
            ]
            return torch.autograd.grad(torch.stack(losses).mean() * (len(part) / whole), parameters)

        shuffler = data.generator()
        for _ in range(schedule.epochs):
            self.train()
            for batch in torch.randperm(len(rows), generator=shuffler).split(schedule.batch_size):
                parts = in_batches(partial(gradients, len(batch)), batch.tolist(), len(batch))
                for parameter, *each in zip(parameters, *parts, strict=True):
                    parameter.grad = sum(each)
                nn.utils.clip_grad_norm_(parameters, schedule.gradient_clip)
                optimizer.step()
            if early_stopping and (score := self._tuning_score(inputs)) >= best:
                best, best_state = score, copy.deepcopy(self.state_dict())
        if best_state:
            self.load_state_dict(best_state)
        return self

    def _tuning_score(self, inputs: Sequence[Tensor]) -> float:
        scores = []
        for name, guesses in self.predict(Lazy(inputs.__getitem__, self.data.tuning)).items():
            labels = self.data.labels[name][self.data.tuning]
            if (known := labels != NO_LABEL).any():
                scores.append(balanced_accuracy(labels[known], guesses[known]))
        return statistics.fmean(scores or [0])

    @torch.no_grad()
    def predict(self, inputs: Sequence[Tensor]) -> Classes:
        parts = list(in_batches(self.eval(), inputs, PREDICTION_BATCH))
        return {name: torch.cat([part[name] for part in parts]).argmax(1) for name in parts[0]}


def _labelled(labels: Tensor, rows: list[int]) -> list[int]:
    return [n for n in rows if labels[n] != NO_LABEL]


def _balancing_weights(labels: Tensor) -> Tensor:
    _, classes, counts = labels.unique(return_inverse=True, return_counts=True)
    weights = (labels != NO_LABEL) / counts[classes]
    return weights * len(labels) / weights.sum().clamp(min=1)
