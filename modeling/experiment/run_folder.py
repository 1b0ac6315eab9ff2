"""A run's folder. Each seed's results stand alone in `seed-N/`, so seeds can run anywhere."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from modeling.errors import ModelingError
from modeling.files import atomic_file, file_sha256, private_folder, write_json
from modeling.release import MANIFEST, Example, Release, seed_split_name
from modeling.settings import UNNAMED_SETTINGS

FORMAT_VERSION = 1
PLAN = "plan"
BLANK = "blank"
OVERLAP = "overlap"


@dataclass(frozen=True)
class Sides:
    """A seed's usable records. `held_out` is the test split if there is one, else validation."""

    train: list[Example]
    held_out: list[Example]
    held_out_name: str
    left_out: int


def is_usable(example: Example) -> bool:
    return bool(example.image and example.question and example.answers)


def image_path(example: Example) -> Path:
    assert example.image, "only usable records reach a model"
    return example.image


def usable_examples(release: Release, limit: int | None) -> list[Example]:
    examples = list(islice(filter(is_usable, release.examples()), limit))
    if not examples:
        raise ModelingError(f"{release.folder} has no record with both an image and a question.")
    return examples


def sides_of(release: Release, seed: int) -> Sides:
    split = release.split(seed)
    name, reported = ("test", split.test) if split.test else ("validation", split.validation)
    train, held_out = (
        [each for each in side if is_usable(each) and each.targets]
        for side in (split.train, reported)
    )
    if not any(each.image for each in (*split.train, *reported)) and split.train:
        raise ModelingError(
            f"{release.folder} holds no images. Export it with them, or run `pairveil rebuild`."
        )
    if len(train) < 2 or not held_out:
        raise ModelingError(
            f"Seed {seed} has {len(train)} usable records to train on and {len(held_out)} for "
            f"{name}; TGAP needs at least 2 and 1. Review more records, and export again."
        )
    return Sides(train, held_out, name, len(split.train) + len(reported) - len(train + held_out))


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


class SeedFolder:
    def __init__(self, out: Path, seed: int) -> None:
        self.seed, self.path = seed, out / seed_split_name(seed)

    def read(self, name: str) -> dict[str, Any]:
        return read_versioned(self.path / f"{name}.json")

    def write(self, name: str, content: dict[str, Any]) -> None:
        write_versioned(self.path / f"{name}.json", content)

    def plan(self) -> dict[str, Any]:
        plan = self.read(PLAN)
        if "settings" in plan:
            plan["settings"] = UNNAMED_SETTINGS | plan["settings"]
        return plan

    def filter_path(self, method: str) -> Path:
        return self.path / f"{method}.safetensors"

    def checkpoint_path(self, method: str) -> Path:
        return self.path / f"{method}.checkpoint"

    def is_finished(self, method: str) -> bool:
        return "attack" in self.read(method)

    def borrow_filters(self, run: Path, plan: dict[str, Any], methods: Sequence[str]) -> None:
        """Take the filters that another run trained for this seed, so that none is trained here."""
        lender = SeedFolder(run, self.seed)
        wanted = [method for method in methods if not self.filter_path(method).exists()]
        for method in wanted:
            if not lender.filter_path(method).exists():
                raise ModelingError(
                    f"{lender.filter_path(method)} does not exist. Choose --methods and --seeds "
                    "that the run in --filters-from has trained."
                )
            if (model := lender.read(PLAN).get("model")) != plan["model"]:
                raise ModelingError(f"The filters in {run} are for {model}. Give that as --model.")
        for method in wanted:
            self.write(PLAN, plan)
            with atomic_file(self.filter_path(method)) as file:
                file.write(lender.filter_path(method).read_bytes())

    def check_plan(self, plan: dict[str, Any]) -> None:
        """Refuse to mix results of different releases, models or settings."""
        stored, wanted = (each | each.get("settings", {}) for each in (self.plan(), plan))
        for name in sorted(stored.keys() & wanted.keys() - {"settings"}):
            if stored[name] != wanted[name]:
                raise ModelingError(
                    f"{self.path} holds a run whose {name} is {stored[name]}, not {wanted[name]}. "
                    "Give another --out, or delete that folder."
                )
