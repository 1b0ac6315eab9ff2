"""A whole run: do what its folder lacks, then merge the seeds into metrics and a report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from modeling import own_code
from modeling.attacks import Attacker, bridged_model
from modeling.defences import ATTACKER_SUFFIX, DEFENCES, IDENTITY
from modeling.defences.base import Defence, TrainedDefence
from modeling.errors import ModelingError
from modeling.evaluation.judge import Judge
from modeling.evaluation.rubric import Rubric
from modeling.evaluation.wording import Wording
from modeling.experiment import run_folder
from modeling.experiment.attacker_data import attackers_own, left_out
from modeling.experiment.report import write_report
from modeling.experiment.run_folder import BLANK, MACHINE, OVERLAP, PLAN, Seed, curve_point
from modeling.experiment.sheet import write_sheet
from modeling.experiment.summary import summarise, summarise_curve
from modeling.files import cache_folder, copy_file
from modeling.progress import Progress
from modeling.release import Example, Release
from modeling.settings import Settings

FILTER = "filter.safetensors"
SHEET = "examples.html"


@dataclass(frozen=True)
class Run:
    release: Release
    out: Path
    seeds: Sequence[int]
    methods: Mapping[str, type[Defence]]
    attackers: Mapping[str, type[Attacker]]
    model: str
    attacker_model: str
    settings: Settings
    loading: Mapping[str, Any]  # the options of `load_source`
    progress: Progress
    cache: Path | None = None
    judge: Judge | None = None
    curve: Sequence[float] = ()
    filters_from: Path | None = None
    wording: Wording | None = None
    attacker_data: Release | None = None
    own_model: type | None = None

    def execute(self) -> dict[str, Any]:
        if not self.seeds:
            raise ModelingError(
                f"{self.release.folder} has no splits for TGAP. It needs records with a "
                "concrete label: review some, and export again."
            )
        rubric = Rubric.of(self.release, self.wording)
        plan = {
            "release": run_folder.release_id(self.release),
            "model": self.model,
            "attacker_model": self.attacker_model,
            "wording": rubric.wording.model_dump(exclude_defaults=True),
            "settings": self.settings.model_dump(),
            "filters_from": self.filters_from and str(self.filters_from.resolve()),
        }
        seeds = [Seed(self.release, self.out, n, rubric.wording.ordinary) for n in self.seeds]
        trained = [name for name, kind in self.methods.items() if issubclass(kind, TrainedDefence)]
        for seed in seeds:
            seed.check_plan(plan)
            self._check_attackers(seed)
        theirs = self.attacker_data
        extra = {s.number: attackers_own(theirs, s, rubric) if theirs else ([], {}) for s in seeds}
        if self.filters_from:
            for seed in seeds:
                seed.borrow_filters(self.filters_from, plan, trained)
        for seed in seeds:
            self._run_seed(seed, plan, rubric, extra[seed.number][0])
            if self.judge:
                self._judge_seed(self.judge, seed, rubric)
        self.progress.prefix = ""
        self.progress.stage("Writing the report")
        metrics = {"kind": "tgap", **plan, **summarise(seeds, list(self.methods), rubric)}
        metrics |= {"curve": None, "machine": seeds[0].read(MACHINE), "filter": None}
        metrics["recipe"] = self._recipe
        metrics["attacker_data"] = None
        if theirs:
            counts = extra[seeds[0].number][1]
            metrics["attacker_data"] = {"release": self._recipe["data"], **counts}
            more = f"The attackers also trained on {counts['used']} records of their own."
            metrics["notes"].append(f"{more} {left_out(counts)}")
        for seed in seeds:
            if points := self._curve_points(seed):
                metrics["curve"] = summarise_curve(seed, points, self.settings.strength, rubric)
        if filters := [path for path in map(seeds[0].filter_path, trained) if path.exists()]:
            copy_file(filters[0], self.out / FILTER)
            metrics["filter"] = FILTER
            self._publish_attackers(filters[0], seeds[0].attacker_path(IDENTITY))
        write_report(
            self.out / "report.html", metrics, seeds[0], (trained or list(self.methods)[-1:])[0]
        )
        write_sheet(self.out / SHEET, seeds[0], list(self.methods), rubric)
        run_folder.write_versioned(self.out / "metrics.json", metrics)
        return metrics

    def _publish_attackers(self, filter_path: Path, unfiltered: Path) -> None:
        copies = {filter_path: self.out / FILTER, unfiltered: self.out / unfiltered.name}
        for theirs, ours in ([p.with_suffix(ATTACKER_SUFFIX) for p in c] for c in copies.items()):
            ours.unlink(missing_ok=True)
            if theirs.exists():
                copy_file(theirs, ours)

    def _curve_points(self, seed: Seed) -> list[tuple[str, float]]:
        """Each point costs a whole evaluation, so the release's first seed alone has a curve."""
        if seed.number not in self.release.seeds[:1]:
            return []
        strengths = sorted(set(self.curve) - {self.settings.strength})
        return [(m, each) for m in self.methods if self.methods[m].adjustable for each in strengths]

    @cached_property
    def _recipe(self) -> dict[str, Any]:
        """What an attack is made with. Every method of a run must meet the same attackers."""
        return {
            "attackers": {name: own_code.digest(kind) for name, kind in self.attackers.items()},
            "data": self.attacker_data and run_folder.release_id(self.attacker_data),
        }

    def _check_attackers(self, seed: Seed) -> None:
        """A command that forgets what made the attackers strong must not weaken their figures."""
        for method in self.methods:
            recipe = seed.read(method).get("attack", {}).get("recipe", {})
            gone = {k: v for k, v in recipe.get("attackers", {}).items() if k not in self.attackers}
            lacking = [f"--attackers {name}" for name, code in gone.items() if code]
            lacking += [f"--attacker-model {m}" for m in map(bridged_model, gone) if m]
            lacking += ["--attacker-data"] if recipe.get("data") and not self.attacker_data else []
            if lacking:
                raise ModelingError(
                    f"{seed.path} was attacked with {lacking[0]}. Repeat it, or take a new folder.",
                    flag="--out",
                )

    def _is_done(self, seed: Seed, name: str, method: str) -> bool:
        result = seed.read(name)
        if result.get("code", code := own_code.digest(self.methods[method])) != code:
            self.progress.say(f"The code of {method} has changed, so it is evaluated again.")
            seed.file(name, "json").unlink()
            seed.filter_path(name).unlink(missing_ok=True)
            return False
        return bool(result.get("attack", {}).get("recipe") == self._recipe)

    def _run_seed(
        self, seed: Seed, plan: dict[str, Any], rubric: Rubric, extra: Sequence[Example]
    ) -> None:
        evaluations = {method: (method, self.settings.strength) for method in self.methods}
        evaluations |= {curve_point(*point): point for point in self._curve_points(seed)}
        pending = [
            k for k, (method, _) in evaluations.items() if not self._is_done(seed, k, method)
        ]
        # A user's own class or checkpoint goes first, so that a mistake in it shows at once.
        pending.sort(key=lambda name: evaluations[name][0] in DEFENCES)
        pending += [name for name in (BLANK, OVERLAP) if not seed.read(name)]
        if seed.take_references() and not pending:
            return
        # Importing transformers takes seconds, which a merge of finished seeds is spared.
        from modeling.experiment.seed_run import SeedRun

        self.progress.prefix = ""
        token_cache, attacker_decoder, other_decoders = self._models
        seed.write(PLAN, plan)
        steps = SeedRun(
            seed,
            token_cache,
            self.settings,
            rubric,
            self.progress,
            self.attackers,
            attacker_decoder,
            extra,
            other_decoders,
            self.loading,
        )
        for name in pending:
            self.progress.prefix = f"Seed {seed.number}, {name}: "
            if name == BLANK:
                steps.ask_about_blank()
            elif name == OVERLAP:
                steps.measure_overlap()
            else:
                method, strength = evaluations[name]
                steps.evaluate(name, method, self.methods[method], strength, self._recipe)

    @cached_property
    def _models(self) -> tuple[Any, Any, dict[str, Any]]:
        from modeling.vlm.loading import load_decoder, load_source
        from modeling.vlm.token_cache import TokenCache

        self.progress.stage(f"Loading {self.model}")
        source = load_source(self.model, self.own_model, **self.loading)
        first, *others = (
            source.decoder if name == self.model else load_decoder(name, **self.loading)
            for name in (self.attacker_model, *self._other_models)
        )
        further = dict(zip(self._other_models, others, strict=True))
        return TokenCache(cache_folder(self.cache), source), first, further

    @property
    def _other_models(self) -> list[str]:
        return list(filter(None, map(bridged_model, self.attackers)))

    def _judge_seed(self, judge: Judge, seed: Seed, rubric: Rubric) -> None:
        for name in (*self.methods, BLANK):
            result = seed.read(name)
            if result.get("judge") != judge.model:
                self.progress.prefix = f"Seed {seed.number}, {name}: "
                self.progress.stage("judging", len(seed.held_out))
                judge.review(seed.held_out, result["answers"], rubric, self.progress)
                seed.write(name, result | {"judge": judge.model})
