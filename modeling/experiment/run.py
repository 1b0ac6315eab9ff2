"""A whole run: do what its folder lacks, then merge the seeds into metrics and a report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from modeling.defences import DEFENCES
from modeling.defences.base import TrainedDefence
from modeling.errors import ModelingError
from modeling.evaluation.judge import Judge
from modeling.evaluation.rubric import Rubric
from modeling.evaluation.wording import Wording
from modeling.experiment import run_folder
from modeling.experiment.report import write_report
from modeling.experiment.run_folder import BLANK, MACHINE, OVERLAP, PLAN, Seed, curve_point
from modeling.experiment.summary import summarise, summarise_curve
from modeling.files import cache_folder, copy_file
from modeling.progress import Progress
from modeling.release import Release
from modeling.settings import Settings

FILTER = "filter.safetensors"


@dataclass(frozen=True)
class Run:
    release: Release
    out: Path
    seeds: Sequence[int]
    methods: Sequence[str]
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

    def execute(self) -> dict[str, Any]:
        if not self.seeds:
            raise ModelingError(
                f"{self.release.folder} has no splits for TGAP. It needs records with a utility "
                "question and a concrete label: review some, and export again."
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
        seeds = [Seed(self.release, self.out, number) for number in self.seeds]
        trained = [m for m in self.methods if issubclass(DEFENCES[m].load(), TrainedDefence)]
        for seed in seeds:
            seed.check_plan(plan)
        if self.filters_from:
            for seed in seeds:
                seed.borrow_filters(self.filters_from, plan, trained)
        for seed in seeds:
            self._run_seed(seed, plan, rubric)
            if self.judge:
                self._judge_seed(self.judge, seed, rubric)
        self.progress.prefix = ""
        self.progress.stage("Writing the report")
        metrics = {"kind": "tgap", **plan, **summarise(seeds, self.methods, rubric)}
        metrics |= {"curve": None, "machine": seeds[0].read(MACHINE), "filter": None}
        for seed in seeds:
            if points := self._curve_points(seed):
                metrics["curve"] = summarise_curve(seed, points, self.settings.strength, rubric)
        if filters := [path for path in map(seeds[0].filter_path, trained) if path.exists()]:
            copy_file(filters[0], self.out / FILTER)
            metrics["filter"] = FILTER
        write_report(self.out / "report.html", metrics, seeds[0], (trained or self.methods[-1:])[0])
        run_folder.write_versioned(self.out / "metrics.json", metrics)
        return metrics

    def _curve_points(self, seed: Seed) -> list[tuple[str, float]]:
        """Each point costs a whole evaluation, so the release's first seed alone has a curve."""
        if seed.number not in self.release.seeds[:1]:
            return []
        strengths = sorted(set(self.curve) - {self.settings.strength})
        return [
            (m, each) for m in self.methods if DEFENCES[m].load().adjustable for each in strengths
        ]

    def _run_seed(self, seed: Seed, plan: dict[str, Any], rubric: Rubric) -> None:
        evaluations = {method: (method, self.settings.strength) for method in self.methods}
        evaluations |= {curve_point(*point): point for point in self._curve_points(seed)}
        pending = [name for name in evaluations if "attack" not in seed.read(name)]
        pending += [name for name in (BLANK, OVERLAP) if not seed.read(name)]
        if not pending:
            return
        # Importing transformers takes seconds, which a merge of finished seeds is spared.
        from modeling.experiment.seed_run import SeedRun

        self.progress.prefix = ""
        token_cache, attacker_decoder = self._models
        seed.write(PLAN, plan)
        steps = SeedRun(seed, token_cache, attacker_decoder, self.settings, rubric, self.progress)
        for name in pending:
            self.progress.prefix = f"Seed {seed.number}, {name}: "
            if name == BLANK:
                steps.ask_about_blank()
            elif name == OVERLAP:
                steps.measure_overlap()
            else:
                steps.evaluate(name, *evaluations[name])

    @cached_property
    def _models(self) -> tuple[Any, Any]:
        from modeling.vlm.loading import load_decoder, load_source
        from modeling.vlm.token_cache import TokenCache

        self.progress.stage(f"Loading {self.model}")
        token_cache = TokenCache(cache_folder(self.cache), load_source(self.model, **self.loading))
        if self.attacker_model == self.model:
            return token_cache, token_cache.source.decoder
        return token_cache, load_decoder(self.attacker_model, **self.loading)

    def _judge_seed(self, judge: Judge, seed: Seed, rubric: Rubric) -> None:
        for name in (*self.methods, BLANK):
            result = seed.read(name)
            if result.get("judge") != judge.model:
                self.progress.prefix = f"Seed {seed.number}, {name}: "
                self.progress.stage("judging", len(seed.held_out))
                judge.review(seed.held_out, result["answers"], rubric, self.progress)
                seed.write(name, result | {"judge": judge.model})
