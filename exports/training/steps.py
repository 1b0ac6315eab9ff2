"""The job that does one step of a run."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.utils import timezone

from exports.models import Release, RunStep, TrainingRun
from exports.releases.folders import copy_release
from exports.training import files
from exports.training.options import command_options
from exports.training.results import figures_of
from modeling.defences import ATTACKER_SUFFIX
from modeling.release import seed_split_name
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Attempt
from pairveil.core.jobs.registry import job
from pairveil.core.jobs.services import enqueue
from pairveil.core.launcher.machine import free_device, require_ml_extra
from pairveil.core.launcher.process import run_modeling
from pairveil.core.launcher.work_folders import INPUTS, work_folder

STEP_JOB = "training.step"
ERASED = "Records were erased from the release, so this run cannot go on. Start it again."


def add_step(run: TrainingRun, seed: int | None) -> None:
    part = "" if seed is None else f", seed {seed}"
    queued = enqueue(
        STEP_JOB,
        {"run": run.pk, "seed": seed},
        title=f"{run} on {run.release}{part}",
        dataset_id=run.release.dataset_id,
        user=run.created_by,
        link=run.get_absolute_url(),
    )
    run.steps.create(job=queued, seed=seed)


# Hours of work should survive a few restarts of its worker.
@job(STEP_JOB, queue="gpu", max_failures=5)
def run_step(attempt: Attempt) -> dict[str, Any]:
    step = RunStep.objects.select_related("run__release").filter(job=attempt.job).first()
    if step is None:
        raise UserError("The run was deleted.")
    try:
        if not step.folder:
            _train(attempt, step)
    finally:
        files.sweep(step.run.release.dataset_id, step.run_id)
    return {"run": step.run_id}


def _train(attempt: Attempt, step: RunStep) -> None:
    run = step.run
    _refuse_if_erased(run)
    require_ml_extra()
    merged = list(run.steps.exclude(seed=None)) if step.seed is None else []
    with nullcontext("cpu") if merged else free_device() as device, work_folder(attempt) as folder:
        release, out = folder / INPUTS / "release", folder / "out"
        copy_release(run.release, release, attempt.report)
        _refuse_if_erased(run)
        for each in merged:
            files.download(each, out / seed_split_name(each.seed or 0))
        seeds = run.options.get("seeds", []) if step.seed is None else [step.seed]
        arguments = ["train", run.method, release, f"--out={out}", f"--device={device}"]
        arguments += command_options(run.options, seeds, folder / INPUTS)
        metrics = run_modeling(attempt, folder, arguments)
        outputs = _outputs(step, out)
        _finish(attempt, step, files.upload(attempt, run, outputs), list(outputs), metrics)


def _outputs(step: RunStep, out: Path) -> dict[str, Path]:
    """What to keep, by its name in the store."""
    if step.seed is not None:
        paths = {path.name: path for path in (out / seed_split_name(step.seed)).iterdir()}
    else:
        paths = {path.name: path for path in sorted(out.iterdir())}
        patterns = ("*/*.safetensors", f"*/*{ATTACKER_SUFFIX}", "tables/*")
        nested = sorted(path for pattern in patterns for path in out.glob(pattern))
        paths |= {f"{path.parent.name}-{path.name}": path for path in nested}
    return {name: path for name, path in paths.items() if path.is_file() and path.suffix != ".part"}


def _finish(
    attempt: Attempt, step: RunStep, folder: str, names: list[str], metrics: dict[str, Any]
) -> None:
    run = step.run
    with attempt.transaction():
        # Erasures, and the other seeds as they finish, wait for this lock.
        list(Release.objects.select_for_update(no_key=True).filter(pk=run.release_id).values("pk"))
        _refuse_if_erased(run)
        step.folder, step.files = folder, names
        step.save(update_fields=["folder", "files"])
        if step.seed is None:
            run.finished_at, run.figures = timezone.now(), figures_of(run.method, metrics)
            run.save(update_fields=["finished_at", "figures"])
        elif not run.steps.filter(folder="").exists():
            add_step(run, None)


def _refuse_if_erased(run: TrainingRun) -> None:
    if Release.objects.filter(pk=run.release_id, revision__gt=run.revision).exists():
        raise UserError(ERASED)
