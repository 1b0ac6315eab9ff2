"""A run's options, checked before it waits in a queue."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from exports.models import TrainingRun
from modeling.defences import DEFENCES, IDENTITY, TGAP
from modeling.errors import ModelingError
from modeling.privlex import concepts
from modeling.settings import PRESETS
from pairveil.core.errors import UserError

Options = dict[str, Any]
PRESET_CHOICES = {"default": "Pairveil’s defaults", "paper": "The paper’s"}
FILTER_CHOICES = {name: each.title for name, each in DEFENCES.items() if name != IDENTITY}
MOST_CONCEPTS = 2000
MOST_TRIALS = 1000


def tgap_options(given: Mapping[str, Any], release_seeds: list[int]) -> Options:
    seeds = sorted(set(given.get("seeds") or release_seeds))
    if unknown := set(seeds) - set(release_seeds):
        raise UserError(f"The release has no split for seed {min(unknown)}.", field="seeds")
    changes = dict(given.get("settings") or {})
    with _as_error_in("settings"):
        checked = PRESETS[given["preset"]].changed(changes)
    return {
        "methods": list(dict.fromkeys(given.get("methods") or [TGAP])),
        "seeds": seeds,
        "settings": {name: getattr(checked, name) for name in changes},
    }


def privlex_options(given: Mapping[str, Any]) -> Options:
    if text := given.get("concepts", ""):
        with _as_error_in("concepts"):
            if len(concepts.concepts_from(text, "The concept list")) > MOST_CONCEPTS:
                raise ModelingError(f"The concept list has over {MOST_CONCEPTS:,} concepts.")
    return {"concepts": text, "trials": given.get("trials")}


def command_options(options: Options, seeds: list[int], folder: Path) -> Iterator[str]:
    """The options as `pairveil train` takes them. A concept list is written into `folder`."""
    yield from (f"--{k}={options[k]}" for k in ("preset", "model", "trials") if options.get(k))
    if "methods" in options:
        yield from ("--methods", *options["methods"], "--seeds", *map(str, seeds))
    yield from (f"--set={name}={value}" for name, value in options.get("settings", {}).items())
    if options.get("concepts"):
        (folder / "concepts.csv").write_text(options["concepts"], encoding="utf-8")
        yield f"--concepts={folder / 'concepts.csv'}"


def described(run: TrainingRun) -> dict[str, str]:
    """What was chosen for a run, as a page shows it."""
    options = run.options
    changes = sorted(options.get("settings", {}).items())
    facts = {
        "Model": run.figures["model"] if run.figures else options["model"] or "The default",
        "Settings": PRESET_CHOICES[options["preset"]],
        "Changes": " ".join(f"{name}={value}" for name, value in changes),
        "Filters": ", ".join(DEFENCES[each].title for each in options.get("methods", ())),
        "Seeds": ", ".join(map(str, options.get("seeds", ()))),
        "Concepts": "An uploaded list" if options.get("concepts") else "",
        "Trials": str(options.get("trials") or ""),
    }
    return {name: value for name, value in facts.items() if value}


@contextmanager
def _as_error_in(field: str) -> Iterator[None]:
    try:
        yield
    except ModelingError as error:
        raise UserError(str(error), field=field) from None
