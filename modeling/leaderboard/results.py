"""What the leaderboard reads of a run, and whether two runs can be compared."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from modeling.defences import IDENTITY
from modeling.errors import ModelingError

METRICS = "metrics.json"
FORMAT_VERSION = 1
Share = Annotated[float, Field(ge=0, le=1)]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Scores(_Stored):
    p_cont: Share
    u_rel: Share
    unseen_prompt_leak: Share | None = None
    fresh_attacker_ba: Share | None = None
    advantage_left: float | None = None
    utility_kept: float | None = None
    utility_of_utility_only: float | None = None
    intervals: dict[str, tuple[float, float]] = {}
    attacker_curve: dict[str, Any] | None = None

    def interval(self, name: str) -> tuple[float, float]:
        return self.intervals.get(name, (getattr(self, name),) * 2)


class Chance(_Stored):
    p_cont: Share
    attacker_ba: Share | None = None


class Recipe(_Stored):
    # Each attacker's name, with a digest of its code if it is a user's own.
    attackers: dict[str, str]
    data: str | None = None


class Results(_Stored):
    """A method is only a name here: nothing that a run names is ever loaded."""

    # What the reader calls the run.
    name: str
    release: str
    model: str
    attacker_model: str = ""
    seeds: list[int]
    reported_on: str = "validation"
    wording: dict[str, Any] = {}
    machine: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    # Runs from before it was recorded had fewer attackers, and reported the best in hindsight.
    recipe: Recipe | None = None
    utility: Literal["answers", "agreement"] = "answers"
    methods: dict[str, Scores]
    blank_image: Scores
    chance: Chance

    @field_validator("methods")
    @classmethod
    def _has_baseline(cls, methods: dict[str, Scores]) -> dict[str, Scores]:
        if IDENTITY not in methods:
            raise ValueError(f"{IDENTITY} is missing")
        return methods

    @classmethod
    def read(cls, run: Path, name: str) -> Self:
        """`run` is a run's folder, or its metrics.json under any name."""
        path = run if run.is_file() else run / METRICS
        if not path.is_file():
            raise ModelingError(f"{run} is not a finished run: it has no {METRICS}.")
        return cls.parse(path.read_bytes(), name)

    @classmethod
    def parse(cls, content: bytes, name: str) -> Self:
        damaged = f"The {METRICS} of {name} is damaged"
        try:
            metrics = json.loads(content)
            kind, version = metrics.get("kind"), int(metrics.get("format_version", 1))
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
            raise ModelingError(f"{damaged}.") from None
        if kind != "tgap":
            raise ModelingError(f"{name} is not a run of `train tgap`, so no attacker has met it.")
        if version > FORMAT_VERSION:
            raise ModelingError(f"{name} comes from a newer Pairveil. Upgrade Pairveil.")
        try:
            return cls.model_validate(metrics | {"name": name})
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise ModelingError(f"{damaged}, at {where}: {first['msg']}.") from None

    def differences(self, other: "Results") -> list[str]:
        """Why its figures cannot stand beside the other's. Empty if they can."""
        ours, theirs = self._conditions(), other._conditions()
        reasons = [
            f"another {name} ({_shown(name, ours[name])}, against {_shown(name, theirs[name])})"
            for name in ours
            if ours[name] != theirs[name]
        ]
        if self.wording != other.wording:
            reasons.append("another wording of the prompts")
        return reasons + self._other_attackers(other)

    def _conditions(self) -> dict[str, str]:
        conditions = {
            "release": self.release,
            "model": self.model,
            "choice of seeds": ", ".join(map(str, sorted(self.seeds))),
            "set of prompts": str(self.machine.get("prompts", "")),
        }
        # By default it is the source model, whose difference is not to be told twice.
        own = self.attacker_model not in ("", self.model)
        return conditions | {"attacker model": self.attacker_model if own else "the source model"}

    def _other_attackers(self, other: "Results") -> list[str]:
        ours, theirs = self.recipe, other.recipe
        if ours == theirs:
            return []
        if not (ours and theirs):
            older = other if ours else self
            return [f"other attackers ({older.name} met those of an earlier Pairveil)"]
        reasons = ["other data for the attackers"] if ours.data != theirs.data else []
        if differing := {name for name, _ in ours.attackers.items() ^ theirs.attackers.items()}:
            names = ", ".join(sorted(differing))
            reasons.append(f"other attackers (they differ in {names})")
        return reasons


def _shown(condition: str, value: str) -> str:
    return value[:12] if condition == "release" else value or "unknown"
