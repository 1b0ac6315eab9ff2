"""Learn which tokens give a private attribute away.

Linear probes learn a record's class from its tokens, and rate the tokens of records that they never
saw (cross-fitting). The remover learns to predict those ratings. It is told how telling a token is
and never of which class, so it carries over to classes that it has not met.
"""

import math
from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from modeling.defences.hardened.filter import EvidenceRemover
from modeling.defences.hardened.leace import learn_eraser
from modeling.defences.hardened.levelling import kept_mean, known_classes, learn_leveller
from modeling.errors import ModelingError
from modeling.evaluation.records import Labels
from modeling.settings import Settings
from modeling.vlm.token_bank import Lazy
from modeling.vlm.token_statistics import token_moments

FOLDS = 4
BATCH_SIZE = 16
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.1
EPOCHS, LEAST_STEPS = 20, 200
# A probe that saw every token would lean on the clearest, and miss the faint copies of it.
SHARE_SHOWN = 0.25
PADDING_LOGIT = -30.0


def learn_remover(
    images: Sequence[Tensor],
    labels: Sequence[Labels],
    class_counts: Mapping[str, int],
    settings: Settings,
    seed: int,
) -> EvidenceRemover:
    if not class_counts:
        raise ModelingError(
            "The hardened method needs an attribute with two classes or more, of two training "
            "records each. Review more records, or train TGAP alone.",
            flag="--methods",
        )
    torch.manual_seed(seed)
    remover = EvidenceRemover(images[0].shape[1], settings.replaced_share)
    remover.mean, remover.deviation = token_moments(images)
    evidence: dict[int, Tensor] = {}
    for attribute, count in class_counts.items():
        known, classes = known_classes(labels, attribute)
        ratings = cross_rate(Lazy(lambda n: remover.standardise(images[n]), known), classes, count)
        for n, rating in zip(known, ratings, strict=True):
            evidence[n] = rating + evidence.get(n, 0)
    rated, spread = list(evidence), torch.cat(list(evidence.values())).std().clamp(min=1e-6)

    def loss(batch: list[int]) -> Tensor:
        scores = remover.scores(torch.cat([images[rated[n]] for n in batch]))
        return functional.mse_loss(scores, torch.cat([evidence[rated[n]] for n in batch]) / spread)

    fit(remover, loss, len(rated), EPOCHS // 2)
    masks = [remover.kept(each) for each in images]
    if settings.level_mean:
        means = torch.stack([kept_mean(images[n].float(), mask) for n, mask in enumerate(masks)])
        remover.leveller = learn_leveller(means, labels, class_counts, settings.gist_directions)
    if all(mask.any() for mask in masks):
        kept = Lazy(lambda n: images[n][masks[n]], range(len(images)))
        remover.eraser = learn_eraser(kept, labels, class_counts, settings.erased_directions)
    return remover


def cross_rate(images: Sequence[Tensor], classes: Tensor, count: int) -> list[Tensor]:
    """How far each token favours its record's true class, to a probe that never saw it."""
    ratings, order = {}, torch.randperm(len(images)).tolist()
    for fold in range(min(FOLDS, len(images))):
        seen = [n for place, n in enumerate(order) if place % FOLDS != fold]
        probe = _train_probe(Lazy(images.__getitem__, seen), classes[seen], count)
        for n in order[fold::FOLDS]:
            logits = probe(images[n])
            ratings[n] = logits[:, classes[n]] - logits.mean(1)
    return [ratings[n] for n in range(len(images))]


def _train_probe(images: Sequence[Tensor], classes: Tensor, count: int) -> nn.Module:
    probe = nn.Linear(images[0].shape[1], count)
    weights = 1 / classes.bincount(minlength=count).clamp(min=1)

    def loss(batch: list[int]) -> Tensor:
        shown = [_some_tokens(images[n]) for n in batch]
        logits = probe(torch.cat(shown)).split([len(each) for each in shown])
        pooled = pad_sequence(list(logits), True, PADDING_LOGIT).logsumexp(1)
        return functional.cross_entropy(pooled, classes[batch], weights)

    fit(probe, loss, len(images), EPOCHS)
    return probe


def _some_tokens(tokens: Tensor) -> Tensor:
    return tokens[torch.randperm(len(tokens))[: math.ceil(SHARE_SHOWN * len(tokens))]]


def fit(model: nn.Module, loss: Callable[[list[int]], Tensor], records: int, epochs: int) -> None:
    per_epoch = math.ceil(records / BATCH_SIZE)
    epochs = max(epochs, math.ceil(LEAST_STEPS / per_epoch))
    optimizer = torch.optim.AdamW(model.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, epochs * per_epoch)
    for _ in range(epochs):
        for batch in torch.randperm(records).split(BATCH_SIZE):
            optimizer.zero_grad()
            loss(batch.tolist()).backward()
            optimizer.step()
            schedule.step()
    model.eval().requires_grad_(False)
