"""`pairveil train tgap`."""

import argparse
import math
from contextlib import suppress
from pathlib import Path
from typing import Any

from modeling.defences.methods import ABLATED, HARDENED, IDENTITY, TGAP, TITLES, UTILITY_ONLY
from modeling.experiment.commands import options
from modeling.progress import Progress
from modeling.release import Release
from modeling.vlm.families import DEFAULT_MODEL

HELP = "Train a TGAP token filter on a release, and evaluate it. Run it again to resume."
HARDENED_CURVE = (0.5, 2.0)
COLUMNS = {
    "p_acc": "P.Acc",
    "p_cont": "P.Cont",
    "unseen_prompt_leak": "Unseen",
    "u_rel": "U.Rel",
    "fresh_attacker_ba": "Attacker",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_release(parser)
    parser.add_argument(
        "--model", metavar="ID", help=f"hub id or folder (default: {DEFAULT_MODEL})"
    )
    parser.add_argument(
        "--methods",
        nargs="+",
        type=lambda name: name.replace("-", "_"),
        choices=list(TITLES),
        default=[TGAP],
        metavar="M",
        help=f"any of {', '.join(TITLES)} (default: tgap). identity always runs, and "
        "hardened brings utility_only to compare with",
    )
    parser.add_argument(
        "--ablate",
        nargs="*",
        choices=list(ABLATED),
        help="also train without each of these terms (with none named: all three)",
    )
    parser.add_argument(
        "--curve",
        nargs="*",
        type=_strength,
        metavar="STRENGTH",
        help="also evaluate the release's first seed at these strengths (default: 0.5 2 with "
        "hardened, else none; give no value for none)",
    )
    parser.add_argument(
        "--filters-from",
        type=Path,
        metavar="RUN_DIR",
        help="evaluate that run's filters on this release, and train none",
    )
    parser.add_argument("--seeds", nargs="+", type=int, metavar="S", help="default: the release's")
    parser.add_argument("--preset", choices=("default", "paper"))
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        type=_setting,
        default=[],
        metavar="NAME=VALUE",
        help="change a setting of the preset, such as epochs=3",
    )
    parser.add_argument(
        "--attacker-model",
        metavar="ID",
        help="the bridge attacker's LLM (default: the model's own)",
    )
    options.add_machine(parser)
    options.add_endpoint(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.evaluation.judge import Judge
    from modeling.experiment.run import Run
    from modeling.experiment.run_folder import SeedFolder
    from modeling.settings import HARDENED_SETTINGS, PRESETS
    from modeling.vlm.endpoint import Endpoint

    release = Release(args.release)
    seeds = list(dict.fromkeys(args.seeds or release.seeds))
    # What the command leaves unsaid is taken from the run that it resumes, or adds a seed to.
    plans = (SeedFolder(args.out, seed).plan() for seed in (*seeds, *release.seeds))
    begun: dict[str, Any] = next(filter(None, plans), {})
    inherited = {
        name: value
        for name, value in begun.get("settings", {}).items()
        if name in HARDENED_SETTINGS or not args.preset
    }
    lender = args.filters_from or begun.get("filters_from")
    default_curve = HARDENED_CURVE if HARDENED in args.methods else ()
    judge = None
    if args.judge_model:
        judge = Judge(Endpoint(args.endpoint, args.judge_model, release))
        judge.endpoint.require_any(release.examples())
    metrics = Run(
        release=release,
        out=args.out,
        seeds=seeds,
        methods=_methods(args, trains=not lender),
        model=args.model or begun.get("model", DEFAULT_MODEL),
        attacker_model=args.attacker_model or begun.get("attacker_model"),
        settings=PRESETS[args.preset or "default"].changed(inherited | dict(args.set)),
        cache=args.cache,
        machine=options.machine(args),
        judge=judge,
        curve=default_curve if args.curve is None else args.curve,
        filters_from=Path(lender) if lender else None,
    ).execute(progress)
    return metrics | {"out": str(args.out), "report": str(args.out / "report.html")}


def describe(result: dict[str, Any]) -> str:
    chance = result["chance"]
    rows = result["methods"] | {
        "blank image": result["blank_image"],
        "chance": {"p_cont": chance["p_cont"], "fresh_attacker_ba": chance["attacker_ba"]},
    }
    return f"{options.table(rows, COLUMNS)}\nReport: {result['report']}"


def _methods(args: argparse.Namespace, *, trains: bool) -> list[str]:
    terms = [] if args.ablate is None else args.ablate or list(ABLATED)
    # Training also teaches the style of the answers, which can hide what the gate destroys.
    control = [UTILITY_ONLY] if trains and HARDENED in args.methods else []
    return list(
        dict.fromkeys([IDENTITY, *args.methods, *control, *map(ABLATED.__getitem__, terms)])
    )


def _strength(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.replace("-", "_"), value
