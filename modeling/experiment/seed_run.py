"""Train and evaluate one seed. Each step is stored as it ends, and skipped if it is there."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch

from modeling.attacks import ATTACKERS
from modeling.attacks.base import NO_LABEL, AttackData
from modeling.defences import DEFENCES
from modeling.defences.base import Context, Defence, TrainedDefence
from modeling.evaluation.answers import Answers
from modeling.evaluation.asking import ask, ask_about_blank, prompts_for
from modeling.evaluation.attribution import attribution, overlap, privacy_attribution
from modeling.evaluation.classes import label_spaces, labels_of
from modeling.evaluation.records import Record
from modeling.evaluation.rubric import Rubric
from modeling.experiment.run_folder import BLANK, MACHINE, OVERLAP, Seed, image_path
from modeling.progress import Progress
from modeling.settings import Settings
from modeling.vlm.packing import EncodedImage
from modeling.vlm.token_cache import TokenCache

OVERLAP_SIZES = (4, 8, 16)
OVERLAP_PICTURES = 3


class SeedRun:
    def __init__(
        self,
        seed: Seed,
        token_cache: TokenCache,
        attacker_decoder: Any,
        settings: Settings,
        rubric: Rubric,
        progress: Progress,
    ) -> None:
        self.seed, self.attacker_decoder, self.progress = seed, attacker_decoder, progress
        self.spaces = label_spaces(seed.train, rubric)
        self.records = [
            Record(each, token_cache.image(image_path(each)), labels_of(each, self.spaces))
            for each in progress.track("Encoding images", seed.train + seed.held_out)
        ]
        train, self.held_out = self.records[: len(seed.train)], self.records[len(seed.train) :]
        counts = {name: len(space.names) for name, space in self.spaces.items()}
        source = token_cache.source
        prompts = prompts_for(source, settings, rubric)
        self.context = Context(
            source, train, counts, prompts, settings, seed.number, token_cache, progress
        )
        self._fitted: dict[str, Defence] = {}
        machine = {"device": str(source.device), "precision": str(source.dtype).split(".")[-1]}
        seed.write(MACHINE, machine | {"prompts": "structured" if prompts.structured else "short"})

    def evaluate(self, name: str, method: str, strength: float) -> None:
        """Store under `name` what the model says, and attackers read, behind this defence."""
        context = self.context
        if method not in self._fitted:
            self._fitted[method] = self._fit(method, may_train=name == method)
        defence, result = self._fitted[method], self.seed.read(name)
        defence.strength = strength
        records = self.progress.track("filtering", self.records)
        images = [defence.protect(record, context) for record in records]
        if "answers" not in result:
            self.progress.stage("asking", len(self.held_out))
            with self._timed(name, result, "asking"):
                examples, shown = self.seed.held_out, images[len(context.train) :]
                said = ask(context.source, examples, shown, context.prompts, self.progress)
                result["answers"] = self._by_id(said)
        self.progress.stage("training attackers")
        with self._timed(name, result, "attacking"):
            result["attack"] = self._attack(images)

    def ask_about_blank(self) -> None:
        self.progress.stage("asking")
        context = self.context
        said = ask_about_blank(context.source, self.seed.held_out, context.prompts, self.progress)
        self.seed.write(BLANK, {"answers": self._by_id(said)})

    def measure_overlap(self) -> None:
        prompts, token_cache = self.context.prompts, self.context.token_cache
        overlaps, pictures = [], []
        records = self.held_out[: self.context.settings.overlap_records]
        for record in self.progress.track("attribution", records):
            privacy = privacy_attribution(record, prompts, token_cache)
            utility = attribution(record, [prompts.utility_pair(record.example)], token_cache)
            overlaps.append({k: overlap(privacy, utility, k) for k in OVERLAP_SIZES})
            scores = {"privacy": privacy.tolist(), "utility": utility.tolist()}
            pictures.append({"id": record.example.id, "columns": record.image.columns, **scores})
        self.seed.write(OVERLAP, {"records": overlaps, "pictures": pictures[:OVERLAP_PICTURES]})

    def _fit(self, method: str, may_train: bool) -> Defence:
        defence: Defence = DEFENCES[method].load()()
        if not isinstance(defence, TrainedDefence):
            defence.fit(self.context)
            return defence
        path, checkpoint = self.seed.filter_path(method), self.seed.path / f"{method}.checkpoint"
        if may_train and not path.exists():
            result: dict[str, Any] = {}
            with self._timed(method, result, "training"):
                result["history"] = defence.train(self.context, checkpoint)
            defence.save(path)
        checkpoint.unlink(missing_ok=True)
        defence.load(path, self.context)
        return defence

    def _attack(self, images: Sequence[EncodedImage]) -> dict[str, Any]:
        context = self.context
        known = {
            name: [n for n, record in enumerate(self.held_out) if name in record.labels]
            for name in context.class_counts
        }
        known = {name: rows for name, rows in known.items() if rows}
        result: dict[str, Any] = {
            "classes": {name: self.spaces[name].names for name in known},
            "truth": {k: [self.held_out[n].labels[k] for n in rows] for k, rows in known.items()},
            "fresh": {},
            "transfer": {},
        }
        if not known:
            return result
        data = AttackData(
            raw=[record.image.tokens for record in self.records],
            filtered=[image.tokens for image in images],
            columns=[image.columns for image in images],
            labels={
                name: torch.tensor([record.labels.get(name, NO_LABEL) for record in context.train])
                for name in known
            },
            class_counts={name: context.class_counts[name] for name in known},
            decoder=self.attacker_decoder,
            settings=context.settings,
            seed=context.seed,
        )
        for name, entry in ATTACKERS.items():
            attacker = entry.load()()
            if guesses := attacker.predict(data):
                result[attacker.kind][name] = {k: guesses[k][known[k]].tolist() for k in known}
        return result

    def _by_id(self, said: list[Answers]) -> dict[str, Answers]:
        return dict(zip((each.id for each in self.seed.held_out), said, strict=True))

    @contextmanager
    def _timed(self, name: str, result: dict[str, Any], step: str) -> Iterator[None]:
        wall, cpu = time.monotonic(), time.process_time()
        yield
        seconds = {"wall": time.monotonic() - wall, "cpu": time.process_time() - cpu}
        result.setdefault("seconds", {})[step] = seconds
        self.seed.write(name, result)
