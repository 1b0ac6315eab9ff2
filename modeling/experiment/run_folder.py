"""A run's folder. Each seed's results stand alone in `seed-N/`, so seeds can run anywhere."""

import json
import random
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from modeling.defences import ATTACKER_SUFFIX, CHECKPOINT
from modeling.errors import ModelingError
from modeling.evaluation.prompts import ORDINARY_QUESTIONS
from modeling.files import copy_file, file_sha256, private_folder, write_json
from modeling.release import MANIFEST, Example, Release, seed_split_name
from modeling.settings import LEGACY_VALUES

FORMAT_VERSION = 1
PLAN = "plan"
BLANK = "blank"
OVERLAP = "overlap"
MACHINE = "machine"
REFERENCES = "references"
# So many reported records are shown as examples.
SAMPLES = 10


def is_usable(example: Example) -> bool:
    return bool(example.image and example.question and example.answers)


def image_path(example: Example) -> Path:
    assert example.image, "only usable records reach a model"
    return example.image


def usable_examples(
    release: Release, limit: int | None, seed: int | None = None, side: str | None = None
) -> list[Example]:
    examples = list(islice(filter(is_usable, chosen_examples(release, seed, side)), limit))
    if not examples:
        raise ModelingError(f"{release.folder} has no record with both an image and a question.")
    return examples


def chosen_examples(release: Release, seed: int | None, side: str | None) -> list[Example]:
    """Every record, or one side of a split: by default the first seed's, and the reported one."""
    if seed is None and side is None:
        return list(release.examples())
    split = release.split(next(iter(release.seeds), 0) if seed is None else seed)
    examples: list[Example] = getattr(split, side) if side else split.test or split.validation
    if not examples:
        raise ModelingError(f"{release.folder} has no {side or 'validation'} side.", flag="--side")
    return examples


def release_id(release: Release) -> str:
    return file_sha256(release.folder / MANIFEST)


def read_versioned(path: Path) -> dict[str, Any]:
    """A JSON file that a run wrote, or {} if it is not there yet."""
    try:
        content = json.loads(path.read_bytes())
        version = int(content.pop("format_version"))
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ModelingError(f"{path} is damaged. Delete it, and run again.") from None
    if version > FORMAT_VERSION:
        raise ModelingError(f"{path} comes from a newer Pairveil. Upgrade Pairveil.")
    return dict(content)


def write_versioned(path: Path, content: dict[str, Any]) -> None:
    private_folder(path.parent)
    write_json(path, {"format_version": FORMAT_VERSION, **content})


def require_kind(out: Path, kind: str) -> None:
    if read_versioned(out / "metrics.json").get("kind", kind) != kind:
        raise ModelingError(f"{out} holds the metrics of another run. Give another --out.")


def read_plan(out: Path, seed: int) -> dict[str, Any]:
    """What a seed was begun with: its release, models and settings."""
    plan = read_versioned(out / seed_split_name(seed) / f"{PLAN}.json")
    if "settings" in plan:
        plan["settings"] = LEGACY_VALUES | plan["settings"]
        plan.setdefault("wording", {})
    return plan


class Seed:
    """One seed's usable records and its results. `held_out` is the test split, or validation.

    Where no record has a question and an answer, utility is `by_agreement`: each gets one of the
    `ordinary` questions, and the unfiltered model's answer counts as the true one.
    """

    def __init__(
        self, release: Release, out: Path, number: int, ordinary: Sequence[str] = ()
    ) -> None:
        self.number, self.path = number, out / seed_split_name(number)
        split = release.split(number)
        self.held_out_name = "test" if split.test else "validation"
        reported = split.test or split.validation
        self.by_agreement = not any(e.question and e.answers for e in split.train + reported)

        def usable(side: Sequence[Example]) -> list[Example]:
            if self.by_agreement:
                asked = ordinary or ORDINARY_QUESTIONS
                return [_with_question(e, asked) for e in side if e.image and e.targets]
            return [each for each in side if is_usable(each) and each.targets]

        self.train, self.held_out = usable(split.train), usable(reported)
        # Beside a test side, the strongest attacker is chosen on validation.
        self.validation = usable(split.validation if split.test else [])
        self.left_out = len(split.train + reported) - len(self.train + self.held_out)
        if split.train and not any(each.image for each in split.train + reported):
            raise ModelingError(
                f"{release.folder} holds no images. Export it with them, or run `pairveil rebuild`."
            )
        if len(self.train) < 2 or not self.held_out:
            raise ModelingError(
                f"Seed {number} has {len(self.train)} usable records to train on and "
                f"{len(self.held_out)} for {self.held_out_name}; TGAP needs at least 2 and 1. "
                "Review more records, and export again."
            )

    def take_references(self) -> bool:
        """Give the records the stored answers of the unfiltered model. False if these are due."""
        if not self.by_agreement:
            return True
        if answers := self.read(REFERENCES).get("answers"):
            for side in (self.train, self.held_out):
                side[:] = [replace(each, answers=(answers[each.id],)) for each in side]
        return bool(answers)

    def file(self, name: str, suffix: str) -> Path:
        if name.startswith(CHECKPOINT):
            name = f"checkpoint-{zlib.crc32(name.encode()):08x}"
        # Not every file system takes the colon of module:Class.
        return self.path / f"{name.replace(':', '.')}.{suffix}"

    def read(self, name: str) -> dict[str, Any]:
        return read_versioned(self.file(name, "json"))

    def write(self, name: str, content: dict[str, Any]) -> None:
        write_versioned(self.file(name, "json"), content)

    def answers(self, name: str) -> list[Any]:
        """What the model said about each held-out record under this method."""
        by_id = self.read(name)["answers"]
        return [by_id[each.id] for each in self.held_out]

    def filter_path(self, method: str) -> Path:
        return self.file(method, "safetensors")

    def attacker_path(self, method: str) -> Path:
        return self.filter_path(method).with_suffix(ATTACKER_SUFFIX)

    def borrow_filters(self, run: Path, plan: dict[str, Any], methods: Sequence[str]) -> None:
        """Take the filters that another run trained for this seed, so that none is trained here."""
        wanted = [path for path in map(self.filter_path, methods) if not path.exists()]
        copies = {run / self.path.name / path.name: path for path in wanted}
        for theirs in copies:
            if not theirs.exists():
                raise ModelingError(
                    f"{theirs} does not exist. Choose --methods and --seeds "
                    "that the run in --filters-from has trained."
                )
            if (model := read_plan(run, self.number).get("model")) != plan["model"]:
                raise ModelingError(f"The filters in {run} are for {model}. Give that as --model.")
        for theirs, ours in copies.items():
            self.write(PLAN, plan)
            copy_file(theirs, ours)

    def check_plan(self, plan: dict[str, Any]) -> None:
        """Refuse to mix results of different releases, models or settings."""
        begun = read_plan(self.path.parent, self.number)
        stored, wanted = (each | each.get("settings", {}) for each in (begun, plan))
        for name in sorted(stored.keys() & wanted.keys() - {"settings"}):
            if stored[name] != wanted[name]:
                how = "differs" if name == "wording" else f"is {stored[name]}, not {wanted[name]}"
                raise ModelingError(
                    f"{self.path} holds a run whose {name} {how}. "
                    "Give another --out, or delete that folder."
                )


def _with_question(example: Example, ordinary: Sequence[str]) -> Example:
    """The same question in every seed and run, so that their figures can be compared."""
    question = example.question or random.Random(example.id).choice(ordinary)
    return replace(example, question=question, answers=())


def curve_point(method: str, strength: float) -> str:
    """The name under which a method's results at another strength are stored."""
    return f"{method}@{strength:g}"
