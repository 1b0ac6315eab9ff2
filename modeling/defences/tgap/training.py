"""Train a filter on stored tokens, with the source model frozen."""

import math
import pickle
import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.optim import AdamW

from modeling.defences.base import Context
from modeling.defences.tgap.adapter import Adapter
from modeling.defences.tgap.objective import AttributeProbe, total_loss
from modeling.errors import ModelingError
from modeling.evaluation.records import Record
from modeling.files import atomic_file
from modeling.memory import memory_advice
from modeling.release import Example
from modeling.vlm.packing import EncodedImage

CHECKPOINT_VERSION = 1
CHECKPOINT_SECONDS = 20.0
CHECKPOINT_PARTS = ("filter", "probe", "optimizer", "probe_optimizer")


class Trainer:
    """The order of records and wordings depends on the seed and the step alone, so a resumed run
    ends with the weights of an unbroken one."""

    def __init__(self, context: Context, without: Sequence[str] = ()) -> None:
        source, records = context.source, context.train
        settings = context.settings.without(*without)
        self.context, self.settings, self.device = context, settings, source.device
        torch.manual_seed(context.seed)
        self.filter = self.new_filter().to(self.device)
        self.probe = AttributeProbe(source.width, settings.probe_hidden, context.class_counts)
        self.probe.to(self.device)
        self.optimizer = AdamW(self.filter.parameters(), weight_decay=settings.weight_decay)
        self.probe_optimizer = AdamW(self.probe.parameters(), settings.probe_learning_rate)
        self.steps_per_epoch = math.ceil(len(records) / settings.batch_size)
        self.steps = settings.epochs * self.steps_per_epoch
        self.history: list[dict[str, float]] = []

    def new_filter(self) -> Any:
        source, settings = self.context.source, self.settings
        deviations = [float(each.image.tokens.float().std()) for each in self.context.train]
        scale = float(torch.tensor(deviations).mean()) if settings.scale_update else None
        return Adapter(source.width, settings.bottleneck, settings.token_gate, scale, source.name)

    def filtered(self, record: Record) -> EncodedImage:
        """With a gradient to the filter."""
        return record.image.with_tokens(self.filter(self._tokens(record)))

    def constrain(self) -> None:
        self.filter.gate.data.clamp_(-self.settings.gate_max, self.settings.gate_max)

    def train(self, checkpoint: Path) -> Any:
        if not self._resume(checkpoint):
            self.pretrain_probe()
        saved_at = time.monotonic()
        self.context.progress.stage("training", self.steps, len(self.history))
        while len(self.history) < self.steps:
            self.step()
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS or len(self.history) == self.steps:
                self._save(checkpoint)
                saved_at = time.monotonic()
            self.context.progress.advance()
        self.filter.strength = self.settings.strength
        return self.filter.eval().requires_grad_(False)

    def pretrain_probe(self) -> None:
        epochs = self.settings.probe_pretraining_epochs if self.settings.uses_probe else 0
        for step in range(epochs * self.steps_per_epoch):
            batch = self.batch(step)
            self._update_probe(_pool([self._tokens(record) for record in batch]), batch)

    def step(self) -> None:
        step, settings = len(self.history), self.settings
        self.optimizer.zero_grad()
        with memory_advice("Lower the setting batch_size, or take a smaller model."):
            terms = self.accumulate(self.batch(step), step)
        if not math.isfinite(terms["total"]):
            raise ModelingError(
                f"The loss is not finite at step {step + 1}. Lower the learning_rate setting."
            )
        torch.nn.utils.clip_grad_norm_(self.filter.parameters(), settings.gradient_clip)
        warmup = min(1.0, (step + 1) / max(settings.warmup_steps, 1))
        decay = min(1.0, 2 * (1 - step / self.steps)) if settings.decay else 1.0
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * warmup * decay
        self.optimizer.step()
        self.constrain()
        self.history.append(terms)

    def accumulate(self, batch: Sequence[Record], step: int) -> dict[str, float]:
        """Add the batch's gradient to the filter's, and return the value of each term."""
        first = self.token_terms(batch)
        values = self._backward(first) if first else {}
        # One record at a time: no padding to compute, and one sequence's activations to hold.
        for record in batch:
            image = self.filtered(record)
            losses = self.context.source.losses(image, self.questions(record.example, step))
            terms = {"utility": losses[0] / len(batch)}
            if len(losses) > 1:
                terms["semantic"] = losses[1:].mean() / len(batch)
            for name, value in self._backward(terms).items():
                values[name] = values.get(name, 0.0) + value
        return values

    def token_terms(self, batch: Sequence[Record]) -> dict[str, Tensor]:
        """The terms that need no language model. The probe takes its own step first."""
        raw = [self._tokens(record) for record in batch]
        filtered = [self.filter(tokens) for tokens in raw]
        moved = [(new - old).square().mean() for new, old in zip(filtered, raw, strict=True)]
        terms = {"identity": torch.stack(moved).mean() / self.filter.scale**2}
        if self.settings.uses_probe:
            if self.settings.update_probe:
                self._update_probe(_pool(filtered).detach(), batch)
            terms |= self.probe(_pool(filtered), [record.labels for record in batch])
        return terms

    def batch(self, step: int) -> list[Record]:
        epoch, index = divmod(step, self.steps_per_epoch)
        records = self.context.train
        order = random.Random(f"{self.context.seed} {epoch}").sample(records, len(records))
        return order[index * self.settings.batch_size : (index + 1) * self.settings.batch_size]

    def questions(self, example: Example, step: int) -> list[tuple[str, str]]:
        """With their answers: the utility question, then a privacy question for each target."""
        prompts = self.context.prompts
        draw = random.Random(f"{self.context.seed} {step} {example.id}")
        privacy = [
            prompts.privacy_pair(attribute, prompts.neutral_answer, draw.getrandbits(16))
            if self.settings.semantic == "neutral"
            else prompts.privacy_pair(attribute, target.value)
            for attribute, target in example.targets.items()
            if self.settings.semantic_weight
        ]
        return [prompts.utility_pair(example), *privacy]

    def _backward(self, terms: dict[str, Tensor]) -> dict[str, float]:
        loss = total_loss(terms, self.settings)
        torch.autograd.backward(loss, inputs=list(self.filter.parameters()))
        return {name: value.item() for name, value in (terms | {"total": loss}).items()}

    def _update_probe(self, pooled: Tensor, batch: Sequence[Record]) -> None:
        if any(record.labels for record in batch):
            self.probe_optimizer.zero_grad()
            self.probe(pooled, [record.labels for record in batch])["image_ce"].backward()
            self.probe_optimizer.step()

    def _tokens(self, record: Record) -> Tensor:
        return record.image.tokens.to(self.device, torch.float32)

    def _save(self, path: Path) -> None:
        state = {name: getattr(self, name).state_dict() for name in CHECKPOINT_PARTS}
        with atomic_file(path) as file:
            torch.save({"version": CHECKPOINT_VERSION, "history": self.history, **state}, file)

    def _resume(self, path: Path) -> bool:
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            return False
        if state["version"] != CHECKPOINT_VERSION:
            return False
        for name in CHECKPOINT_PARTS:
            getattr(self, name).load_state_dict(state[name])
        self.history = state["history"]
        return True


def _pool(images: Sequence[Tensor]) -> Tensor:
    return torch.stack([tokens.mean(0) for tokens in images])
