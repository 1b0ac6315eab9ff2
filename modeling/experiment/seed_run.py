"""Train and evaluate one seed. Each step is stored as it ends, and skipped if it is there."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import torch

from modeling.attacks.attackers import Attack, Bank
from modeling.defences import masking, methods
from modeling.defences.hardened.evidence import learn_gate
from modeling.defences.tgap.filters import TokenFilter, load_filter
from modeling.defences.tgap.training import Record, Trainer
from modeling.evaluation.answers import Answers
from modeling.evaluation.asking import ask, ask_blind
from modeling.evaluation.classes import label_spaces, labels_of
from modeling.evaluation.prompts import Prompts
from modeling.experiment.run_folder import BLANK, OVERLAP, SeedFolder, Sides, image_path
from modeling.progress import Progress
from modeling.release import Example
from modeling.settings import Settings
from modeling.vlm.packing import EncodedImage
from modeling.vlm.source_model import SourceModel, Task
from modeling.vlm.token_bank import TokenBank

OVERLAP_PICTURES = 3


@dataclass(frozen=True)
class Workbench:
    """What the seeds of a run share."""

    source: SourceModel
    attacker_decoder: Any
    bank: TokenBank
    prompts: Prompts
    settings: Settings
    income_scale: str
    progress: Progress


class SeedRun:
    def __init__(self, bench: Workbench, folder: SeedFolder, sides: Sides) -> None:
        self.bench, self.folder, self.sides = bench, folder, sides
        self.spaces = label_spaces(sides.train, bench.income_scale)
        self.class_counts = {name: len(space.names) for name, space in self.spaces.items()}
        examples = sides.train + sides.held_out
        images = bench.bank.images([image_path(each) for each in examples], bench.progress)
        self.records = [
            Record(example, image, labels_of(example, self.spaces))
            for example, image in zip(examples, images, strict=True)
        ]
        self.cut = len(sides.train)

    def run_method(self, method: str) -> None:
        result = self.folder.read(method)
        if method in methods.LEARNED and not self.folder.filter_path(method).exists():
            result = {}
            with self._timed(method, result, "training"):
                token_filter, result["history"] = self._train(method)
            token_filter.save(self.folder.filter_path(method))
        self.folder.checkpoint_path(method).unlink(missing_ok=True)
        self._evaluate(method, result, self._filtered(method, self.bench.settings.strength))

    def run_curve_point(self, method: str, strength: float) -> None:
        name = methods.curve_point(method, strength)
        self._evaluate(name, self.folder.read(name), self._filtered(method, strength))

    def run_blank(self) -> None:
        bench = self.bench
        bench.progress.stage(f"Seed {self.folder.seed}: asking about a blank image")
        said = ask_blind(bench.source, self.sides.held_out, bench.prompts, bench.progress)
        self.folder.write(BLANK, {"answers": self._by_id(said)})

    def run_overlap(self) -> None:
        records = self.records[self.cut :][: self.bench.settings.overlap_records]
        self.bench.progress.stage(f"Seed {self.folder.seed}: token overlap", len(records))
        overlaps, pictures = [], []
        for record in records:
            privacy = self._attribution(record, self._privacy_tasks(record.example))
            utility = self._attribution(record, [self.bench.prompts.utility_task(record.example)])
            overlaps.append(
                {k: masking.overlap(privacy, utility, k) for k in masking.OVERLAP_SIZES}
            )
            pictures.append(
                {
                    "id": record.example.id,
                    "columns": masking.grid_columns(record.image),
                    "privacy": privacy.tolist(),
                    "utility": utility.tolist(),
                }
            )
            self.bench.progress.advance()
        self.folder.write(OVERLAP, {"records": overlaps, "pictures": pictures[:OVERLAP_PICTURES]})

    def _train(self, method: str) -> tuple[TokenFilter, list[dict[str, float]]]:
        bench, records, seed = self.bench, self.records[: self.cut], self.folder.seed
        settings, gate = bench.settings.without(*methods.LEARNED[method]), None
        if method == methods.HARDENED:
            if not settings.hardened_semantic:
                # With the evidence gone, "Unknown" spills over onto the utility questions.
                settings = settings.without("semantic")
            bench.progress.stage(self._stage(method, "finding the evidence"))
            tokens, labels = [r.image.tokens for r in records], [r.labels for r in records]
            gate = learn_gate(tokens, labels, self.class_counts, settings, seed)
            records = [
                replace(each, image=each.image.with_tokens(gate(each.image.tokens.float())))
                for each in records
            ]
        trainer = Trainer(bench.source, records, self.class_counts, bench.prompts, settings, seed)
        stage = self._stage(method, "training")
        token_filter = trainer.train(self.folder.checkpoint_path(method), bench.progress, stage)
        token_filter.strength = settings.strength
        if gate is not None:
            token_filter.put_behind(gate)
        return token_filter, trainer.history

    def _evaluate(self, name: str, result: dict[str, Any], images: list[EncodedImage]) -> None:
        bench, held_out = self.bench, self.sides.held_out
        if "answers" not in result:
            bench.progress.stage(self._stage(name, "asking"), len(held_out))
            with self._timed(name, result, "asking"):
                said = ask(
                    bench.source, held_out, images[self.cut :], bench.prompts, bench.progress
                )
                result["answers"] = self._by_id(said)
        bench.progress.stage(self._stage(name, "training attackers"))
        with self._timed(name, result, "attacking"):
            result["attack"] = self._attack(images)

    def _filtered(self, method: str, strength: float) -> list[EncodedImage]:
        if method in methods.LEARNED:
            token_filter = load_filter(self.folder.filter_path(method)).to(self.bench.source.device)
            token_filter.strength = strength
            return [
                each.image.with_tokens(token_filter(each.image.tokens)) for each in self.records
            ]
        if method in methods.MASKS:
            return [
                masking.mask(
                    method,
                    record.image,
                    scores,
                    self.bench.settings.changed({"strength": strength}),
                    noise_seed=f"{self.folder.seed} {record.example.id}",
                )
                for record, scores in zip(self.records, self._privacy_attributions, strict=True)
            ]
        return [record.image for record in self.records]

    def _attack(self, images: list[EncodedImage]) -> dict[str, Any]:
        labels = [record.labels for record in self.records]
        attack = Attack(
            labels[: self.cut],
            labels[self.cut :],
            self.class_counts,
            self.bench.attacker_decoder,
            self.bench.settings,
            self.folder.seed,
        )
        raw, filtered = (
            Bank.cut([image.tokens for image in each], self.cut)
            for each in ([record.image for record in self.records], images)
        )
        found = attack.run(raw, filtered, [masking.grid_columns(image) for image in images])
        classes = {name: self.spaces[name].names for name in attack.counts}
        return {"classes": classes, "truth": attack.truth, **found}

    @cached_property
    def _privacy_attributions(self) -> list[torch.Tensor]:
        self.bench.progress.stage(f"Seed {self.folder.seed}: attribution", len(self.records))
        scores = []
        for record in self.records:
            scores.append(self._attribution(record, self._privacy_tasks(record.example)))
            self.bench.progress.advance()
        return scores

    def _privacy_tasks(self, example: Example) -> list[Task]:
        prompts = self.bench.prompts
        return [prompts.privacy_task(name, each.value) for name, each in example.targets.items()]

    def _attribution(self, record: Record, tasks: list[Task]) -> torch.Tensor:
        compute = partial(masking.attribution, self.bench.source, record.image, tasks)
        return self.bench.bank.derived(image_path(record.example), ["attribution", tasks], compute)

    def _by_id(self, said: list[Answers]) -> dict[str, Answers]:
        return dict(zip((each.id for each in self.sides.held_out), said, strict=True))

    def _stage(self, method: str, doing: str) -> str:
        return f"Seed {self.folder.seed}, {method}: {doing}"

    @contextmanager
    def _timed(self, method: str, result: dict[str, Any], step: str) -> Iterator[None]:
        wall, cpu = time.monotonic(), time.process_time()
        yield
        seconds = {"wall": time.monotonic() - wall, "cpu": time.process_time() - cpu}
        result.setdefault("seconds", {})[step] = seconds
        self.folder.write(method, result)
