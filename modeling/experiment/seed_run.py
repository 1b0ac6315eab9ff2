"""Train and evaluate one seed. Each step is stored as it ends, and skipped if it is there."""

import random
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from modeling import own_code
from modeling.attacks import Attacker
from modeling.attacks.saved import save_attacker
from modeling.attacks.token_wise import WEIGHTS
from modeling.defences import IDENTITY
from modeling.defences.base import Context, Defence, TrainedDefence
from modeling.evaluation.answers import Answers
from modeling.evaluation.asking import ask, ask_about_blank, ask_for_references, prompts_for
from modeling.evaluation.attack_scores import Attack, balanced_accuracy
from modeling.evaluation.attribution import attribution, overlap, privacy_attribution
from modeling.evaluation.classes import label_spaces, labels_of
from modeling.evaluation.records import Record
from modeling.evaluation.rubric import Rubric
from modeling.experiment.attacking import Attacks
from modeling.experiment.footprint import footprint, peak_bytes
from modeling.experiment.run_folder import (
    BLANK,
    MACHINE,
    OVERLAP,
    REFERENCES,
    SAMPLES,
    Seed,
    image_path,
)
from modeling.progress import Progress
from modeling.release import Example
from modeling.settings import Settings
from modeling.vlm.packing import EncodedImage
from modeling.vlm.token_bank import Lazy, banked
from modeling.vlm.token_cache import TokenCache

OVERLAP_SIZES = (4, 8, 16)
OVERLAP_PICTURES = 3


class SeedRun:
    def __init__(
        self,
        seed: Seed,
        token_cache: TokenCache,
        settings: Settings,
        rubric: Rubric,
        progress: Progress,
        attackers: Mapping[str, type[Attacker]],
        attacker_decoder: Any,
        attacker_data: Sequence[Example],
        other_decoders: Mapping[str, Any],
        loading: Mapping[str, Any],
    ) -> None:
        self.seed, self.progress = seed, progress
        self.spaces = label_spaces(seed.train, rubric)
        source = token_cache.source
        prompts = prompts_for(source, settings, rubric)
        sides = (seed.train, seed.held_out, seed.validation, attacker_data)
        paths = [image_path(example) for side in sides for example in side]
        readers = {p: token_cache.reader(p) for p in progress.track("Encoding images", paths)}
        if not seed.take_references():
            asked = seed.train + seed.held_out
            progress.stage("Asking the unfiltered model ordinary questions", len(asked))
            images = Lazy(lambda example: readers[example.image](), asked)
            said = ask_for_references(source, asked, images, prompts, progress)
            seed.write(REFERENCES, {"answers": said})
            seed.take_references()
        train, self.held_out, validation, extra = (
            [Record(each, readers[image_path(each)], labels_of(each, self.spaces)) for each in side]
            for side in sides
        )
        counts = {name: len(space.names) for name, space in self.spaces.items()}
        self.context = Context(
            source, train, counts, prompts, settings, seed.number, token_cache, progress, loading
        )
        self.attacks = Attacks(
            self.context,
            attackers,
            attacker_decoder,
            self.held_out,
            validation,
            extra,
            other_decoders,
        )
        self._fitted: dict[str, Defence] = {}
        machine = {"device": str(source.device), "precision": str(source.dtype).split(".")[-1]}
        seed.write(MACHINE, machine | {"prompts": "structured" if prompts.structured else "short"})

    def evaluate(
        self, name: str, method: str, kind: type[Defence], strength: float, recipe: Any
    ) -> None:
        """Store under `name` what the model says, and attackers read, behind this defence."""
        context = self.context
        if method not in self._fitted:
            self._fitted[method] = self._fit(method, kind, may_train=name == method)
        defence, result = self._fitted[method], self.seed.read(name)
        defence.strength, result["code"] = strength, own_code.digest(kind)
        with banked(self._protected(defence), context.token_cache.folder) as images:
            shown = zip(self.held_out[:SAMPLES], images, strict=False)
            result["moved"] = {each.example.id: _moved(each.image, new) for each, new in shown}
            result["footprint"] = footprint(defence, images[0], self.seed.filter_path(method))
            if "answers" not in result:
                self.progress.stage("asking", len(self.held_out))
                with self._timed(name, result, "asking"):
                    source = defence.answering(context)
                    examples, asked = self.seed.held_out, images[: len(self.held_out)]
                    said = ask(source, examples, asked, context.prompts, self.progress)
                    result["answers"] = self._by_id(said)
            self.progress.stage("training attackers")
            with self._timed(name, result, "attacking"):
                result["attack"] = attack = self.attacks.run(images, with_yardsticks=name == method)
                attack["classes"] = {k: self.spaces[k].names for k in attack["truth"]}
                attack["recipe"] = recipe
                if name == IDENTITY:
                    attack["question_only"] = self.attacks.question_only()
                if name == IDENTITY or (name == method and isinstance(defence, TrainedDefence)):
                    self._keep_attacker(name, attack)
        if not kind.adjustable:
            # It will not be asked for again, and may hold a whole model.
            del self._fitted[method]

    def _keep_attacker(self, method: str, attack: Attack) -> None:
        if weights := self.attacks.shared.get(WEIGHTS):
            guesses = attack["fresh"][WEIGHTS]
            scores = {k: balanced_accuracy(attack["truth"][k], each) for k, each in guesses.items()}
            classes = {name: self._as_written(name) for name in scores}
            save_attacker(self.seed.attacker_path(method), weights, classes, scores)

    def _as_written(self, attribute: str) -> list[str]:
        """A class's name is folded for matching. If its records agree on a spelling, that."""
        values: list[set[str]] = [set() for _ in self.spaces[attribute].names]
        for record in (each for each in self.context.train if attribute in each.labels):
            values[record.labels[attribute]].add(record.example.targets[attribute].value)
        pairs = zip(self.spaces[attribute].names, values, strict=True)
        return [min(each) if len(each) == 1 else name for name, each in pairs]

    def ask_about_blank(self) -> None:
        self.progress.stage("asking")
        context = self.context
        said = ask_about_blank(context.source, self.seed.held_out, context.prompts, self.progress)
        self.seed.write(BLANK, {"answers": self._by_id(said)})

    def measure_overlap(self) -> None:
        prompts, token_cache = self.context.prompts, self.context.token_cache
        overlaps, pictures = [], []
        records = self.held_out[
            : self.context.settings.overlap_records * token_cache.source.gives_losses
        ]
        for record in self.progress.track("attribution", records):
            privacy = privacy_attribution(record, prompts, token_cache)
            utility = attribution(record, [prompts.utility_pair(record.example)], token_cache)
            overlaps.append({k: overlap(privacy, utility, k) for k in OVERLAP_SIZES})
            scores = {"privacy": privacy.tolist(), "utility": utility.tolist()}
            pictures.append({"id": record.example.id, "columns": record.image.columns, **scores})
        self.seed.write(OVERLAP, {"records": overlaps, "pictures": pictures[:OVERLAP_PICTURES]})

    def _protected(self, defence: Defence) -> Iterator[EncodedImage]:
        self._seed_generators()
        for record in self.progress.track("filtering", self.attacks.records):
            with own_code.blamed(type(defence), "protect"):
                image = defence.protect(record, self.context)
            yield image

    def _seed_generators(self) -> None:
        """So that a user's defence that draws random numbers gives the same result each time."""
        for seed in (random.seed, np.random.seed, torch.manual_seed):
            seed(self.seed.number)

    def _fit(self, method: str, kind: type[Defence], may_train: bool) -> Defence:
        self._seed_generators()
        with own_code.blamed(kind, "__init__"):
            defence = kind()
        if not isinstance(defence, TrainedDefence):
            with own_code.blamed(kind, "fit"):
                defence.fit(self.context)
            return defence
        path, checkpoint = self.seed.filter_path(method), self.seed.file(method, "checkpoint")
        if may_train and not path.exists():
            result: dict[str, Any] = {}
            with self._timed(method, result, "training"):
                result["history"] = defence.train(self.context, checkpoint)
            defence.filter.origin = self.context.source.origin()
            defence.filter.save(path)
        checkpoint.unlink(missing_ok=True)
        defence.load(path, self.context)
        return defence

    def _by_id(self, said: list[Answers]) -> dict[str, Answers]:
        return dict(zip((each.id for each in self.seed.held_out), said, strict=True))

    @contextmanager
    def _timed(self, name: str, result: dict[str, Any], step: str) -> Iterator[None]:
        wall, cpu = time.monotonic(), time.process_time()
        yield
        seconds = {"wall": time.monotonic() - wall, "cpu": time.process_time() - cpu}
        result.setdefault("seconds", {})[step] = seconds
        result["peak_bytes"] = max(result.get("peak_bytes", 0), peak_bytes(self.context.source))
        self.seed.write(name, result)


def _moved(raw: EncodedImage, filtered: EncodedImage) -> dict[str, Any] | None:
    if raw.tokens.shape != filtered.tokens.shape:
        return None
    return {"columns": raw.columns, "shares": raw.moves(filtered)}
