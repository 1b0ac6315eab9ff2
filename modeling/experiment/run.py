"""A whole run: do what its folder lacks, then merge the seeds into metrics and a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from modeling.defences.methods import ADJUSTABLE, LEARNED, curve_point
from modeling.errors import ModelingError
from modeling.evaluation.classes import income_scale
from modeling.evaluation.judge import Judge
from modeling.experiment.report import write_report
from modeling.experiment.run_folder import (
    BLANK,
    OVERLAP,
    PLAN,
    SeedFolder,
    Sides,
    release_id,
    sides_of,
    write_versioned,
)
from modeling.experiment.summary import Seeds, summarise, summarise_curve
from modeling.files import atomic_file, cache_folder
from modeling.progress import Progress
from modeling.release import Release
from modeling.settings import Settings
from modeling.vlm.machine import Machine

if TYPE_CHECKING:
    from modeling.experiment.seed_run import Workbench

FILTER = "filter.safetensors"
MACHINE = "machine"


@dataclass(frozen=True)
class Run:
    release: Release
    out: Path
    seeds: Sequence[int]
    methods: Sequence[str]
    model: str
    attacker_model: str | None
    settings: Settings
    machine: Machine
    cache: Path | None = None
    judge: Judge | None = None
    curve: Sequence[float] = ()
    filters_from: Path | None = None

    def execute(self, progress: Progress) -> dict[str, Any]:
        if not self.seeds:
            raise ModelingError(
                f"{self.release.folder} has no splits for TGAP. It needs records with a utility "
                "question and a concrete label: review some, and export again."
            )
        plan = {
            "release": release_id(self.release),
            "model": self.model,
            "attacker_model": self.attacker_model or self.model,
            "settings": self.settings.model_dump(),
            "filters_from": self.filters_from and str(self.filters_from.resolve()),
        }
        seeds = {SeedFolder(self.out, seed): sides_of(self.release, seed) for seed in self.seeds}
        for folder in seeds:
            folder.check_plan(plan)
        if self.filters_from:
            for folder in seeds:
                folder.borrow_filters(self.filters_from, plan, self._learned)
        scale, bench = income_scale(self.release), None
        for folder, sides in seeds.items():
            if self._pending(folder) or self._pending_points(folder):
                bench = bench or self._workbench(scale, progress)
                folder.write(PLAN, plan)
                self._run_seed(bench, folder, sides)
            if self.judge:
                self._judge_seed(self.judge, folder, sides, scale, progress)
        progress.stage("Writing the report")
        metrics = {"kind": "tgap", **plan, **summarise(seeds, self.methods, scale)}
        metrics["curve"] = self._curve(seeds, scale)
        metrics |= {"machine": next(iter(seeds)).read(MACHINE), "filter": self._publish_filter()}
        write_report(self.out / "report.html", metrics, seeds)
        write_versioned(self.out / "metrics.json", metrics)
        return metrics

    @property
    def _learned(self) -> list[str]:
        return [method for method in self.methods if method in LEARNED]

    def _points(self, folder: SeedFolder) -> list[tuple[str, float]]:
        """Each point costs a whole evaluation, so the release's first seed alone has a curve."""
        if folder.seed not in self.release.seeds[:1]:
            return []
        strengths = sorted(set(self.curve) - {self.settings.strength})
        return list(product((each for each in self.methods if each in ADJUSTABLE), strengths))

    def _pending_points(self, folder: SeedFolder) -> list[tuple[str, float]]:
        return [each for each in self._points(folder) if not folder.is_finished(curve_point(*each))]

    def _curve(self, seeds: Seeds, scale: str) -> dict[str, Any] | None:
        for folder, sides in seeds.items():
            if points := self._points(folder):
                return summarise_curve(folder, sides, points, self.settings.strength, scale)
        return None

    def _pending(self, folder: SeedFolder) -> list[str]:
        methods = [method for method in self.methods if not folder.is_finished(method)]
        return methods + [name for name in (BLANK, OVERLAP) if not folder.read(name)]

    def _workbench(self, scale: str, progress: Progress) -> "Workbench":
        from modeling.evaluation.asking import prompts_for
        from modeling.experiment.seed_run import Workbench
        from modeling.vlm.loading import load_decoder, load_source
        from modeling.vlm.token_bank import TokenBank

        progress.stage(f"Loading {self.model}")
        source = load_source(self.model, self.machine)
        decoder = source.decoder
        if self.attacker_model and self.attacker_model != self.model:
            decoder = load_decoder(self.attacker_model, self.machine)
        bank = TokenBank(cache_folder(self.cache), source)
        prompts = prompts_for(source, self.settings.prompts, scale)
        return Workbench(source, decoder, bank, prompts, self.settings, scale, progress)

    def _run_seed(self, bench: "Workbench", folder: SeedFolder, sides: Sides) -> None:
        from modeling.experiment.seed_run import SeedRun

        source = bench.source
        folder.write(
            MACHINE,
            {
                "device": str(source.device),
                "precision": str(source.dtype).removeprefix("torch."),
                "prompts": "structured" if bench.prompts.structured else "short",
            },
        )
        seed_run = SeedRun(bench, folder, sides)
        for step in self._pending(folder):
            if step == BLANK:
                seed_run.run_blank()
            elif step == OVERLAP:
                seed_run.run_overlap()
            else:
                seed_run.run_method(step)
        for method, strength in self._pending_points(folder):
            seed_run.run_curve_point(method, strength)

    def _judge_seed(
        self, judge: Judge, folder: SeedFolder, sides: Sides, scale: str, progress: Progress
    ) -> None:
        for name in (*self.methods, BLANK):
            result = folder.read(name)
            if result.get("judge") != judge.model:
                progress.stage(f"Seed {folder.seed}, {name}: judging", len(sides.held_out))
                judge.review(sides.held_out, result["answers"], scale, progress)
                folder.write(name, result | {"judge": judge.model})

    def _publish_filter(self) -> str | None:
        """Copy the first seed's filter of the first learned method to the top of the folder."""
        folder = SeedFolder(self.out, self.seeds[0])
        for method in self._learned:
            if folder.filter_path(method).exists():
                with atomic_file(self.out / FILTER) as file:
                    file.write(folder.filter_path(method).read_bytes())
                return FILTER
        return None
