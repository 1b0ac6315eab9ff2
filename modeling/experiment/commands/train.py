"""`pairveil train tgap`."""

import argparse
from pathlib import Path
from typing import Any

from modeling.arguments import positive_float
from modeling.defences import ABLATED, DEFENCES, IDENTITY, TGAP
from modeling.evaluation.wording import Wording
from modeling.experiment.commands import options
from modeling.experiment.run_folder import read_plan
from modeling.progress import Progress
from modeling.release import Release
from modeling.settings import HARDENED_SETTINGS, PRESETS
from modeling.vlm.families import DEFAULT_MODEL

HELP = "Train a TGAP token filter on a release, and evaluate it. Run it again to resume."
COLUMNS = {
    "p_acc": "P.Acc",
    "p_cont": "P.Cont",
    "unseen_prompt_leak": "Unseen",
    "u_rel": "U.Rel",
    "fresh_attacker_ba": "Attacker",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_release(parser)
    add = parser.add_argument
    add("--model", metavar="ID", help=f"hub id or folder (default: {DEFAULT_MODEL})")
    add(
        "--methods",
        nargs="+",
        type=lambda name: name.replace("-", "_"),
        choices=list(DEFENCES),
        default=[TGAP],
        metavar="M",
        help=f"any of {', '.join(DEFENCES)} (default: tgap). identity always runs, and "
        "hardened brings utility_only to compare with",
    )
    add("--ablate", nargs="*", choices=list(ABLATED), help="also train without each (default: all)")
    add(
        "--curve",
        nargs="*",
        type=positive_float,
        metavar="STRENGTH",
        help="also evaluate the release's first seed at these strengths (default: 0.5 2 with "
        "hardened, else none; give no value for none)",
    )
    add("--filters-from", type=Path, metavar="RUN_DIR", help="evaluate its filters, and train none")
    add("--seeds", nargs="+", type=int, metavar="S", help="default: the release's")
    add("--preset", choices=list(PRESETS))
    add(
        "--set",
        nargs="+",
        action="extend",
        type=_setting,
        default=[],
        metavar="NAME=VALUE",
        help="change a setting of the preset, such as epochs=3",
    )
    add("--attacker-model", metavar="ID", help="the bridge attacker's LLM (default: the model's)")
    options.add_wording(parser)
    options.add_loading(parser)
    options.add_endpoint(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.evaluation.judge import Judge
    from modeling.experiment.run import Run
    from modeling.vlm.served import ServedModel

    release = Release(args.release)
    seeds = list(dict.fromkeys(args.seeds or release.seeds))
    # What the command leaves unsaid is taken from the run that it resumes, or adds a seed to.
    plans = (read_plan(args.out, seed) for seed in (*seeds, *release.seeds))
    begun: dict[str, Any] = next(filter(None, plans), {})
    inherited = {
        name: value
        for name, value in begun.get("settings", {}).items()
        if name in HARDENED_SETTINGS or not args.preset
    }
    lender = args.filters_from or begun.get("filters_from")
    defences = [DEFENCES[name].load() for name in args.methods]
    controls = [] if lender else [name for each in defences for name in each.controls]
    ablations = [] if args.ablate is None else [ABLATED[term] for term in args.ablate or ABLATED]
    default_curve = [strength for each in defences for strength in each.default_curve]
    model = args.model or begun.get("model", DEFAULT_MODEL)
    judge = None
    if args.judge_model:
        judge = Judge(ServedModel(args.endpoint, args.judge_model, release))
        judge.endpoint.require_any(release.examples())
    metrics = Run(
        release=release,
        out=args.out,
        seeds=seeds,
        methods=list(dict.fromkeys([IDENTITY, *args.methods, *controls, *ablations])),
        model=model,
        attacker_model=args.attacker_model or begun.get("attacker_model") or model,
        settings=PRESETS[args.preset or "default"].changed(inherited | dict(args.set)),
        cache=args.cache,
        loading=options.loading(args),
        progress=progress,
        judge=judge,
        curve=default_curve if args.curve is None else args.curve,
        filters_from=Path(lender) if lender else None,
        wording=options.wording(args) or Wording.model_validate(begun.get("wording", {})),
    ).execute()
    return metrics | {"out": str(args.out), "report": str(args.out / "report.html")}


def describe(result: dict[str, Any]) -> str:
    chance = result["chance"]
    rows = result["methods"] | {
        "blank image": result["blank_image"],
        "chance": {"p_cont": chance["p_cont"], "fresh_attacker_ba": chance["attacker_ba"]},
    }
    return "\n".join(
        [options.table(rows, COLUMNS), *result["notes"], f"Report: {result['report']}"]
    )


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.replace("-", "_"), value
