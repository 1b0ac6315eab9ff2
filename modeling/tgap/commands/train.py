"""`pairveil train tgap`."""

import argparse
from typing import Any

from modeling.progress import Progress
from modeling.release import Release
from modeling.tgap.commands import options
from modeling.tgap.families import DEFAULT_MODEL
from modeling.tgap.methods import ABLATED, IDENTITY, TGAP, TITLES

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
        help=f"any of {', '.join(TITLES)} (default: tgap; identity always runs)",
    )
    parser.add_argument(
        "--ablate",
        nargs="*",
        choices=list(ABLATED),
        help="also train without each of these terms (with none named: all three)",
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
    from modeling.tgap.endpoint import Endpoint
    from modeling.tgap.judge import Judge
    from modeling.tgap.run import Run
    from modeling.tgap.run_folder import PLAN, SeedFolder
    from modeling.tgap.settings import PRESETS

    release = Release(args.release)
    seeds = list(dict.fromkeys(args.seeds or release.seeds))
    # What the command leaves unsaid is taken from the run that it resumes.
    begun: dict[str, Any] = next(
        filter(None, (SeedFolder(args.out, s).read(PLAN) for s in seeds)), {}
    )
    inherited = {} if args.preset else begun.get("settings", {})
    terms = [] if args.ablate is None else args.ablate or list(ABLATED)
    judge = None
    if args.judge_model:
        judge = Judge(Endpoint(args.endpoint, args.judge_model, release))
        judge.endpoint.require_any(release.examples())
    metrics = Run(
        release=release,
        out=args.out,
        seeds=seeds,
        methods=list(dict.fromkeys([IDENTITY, *args.methods, *(ABLATED[term] for term in terms)])),
        model=args.model or begun.get("model", DEFAULT_MODEL),
        attacker_model=args.attacker_model or begun.get("attacker_model"),
        settings=PRESETS[args.preset or "default"].changed(inherited | dict(args.set)),
        cache=args.cache,
        device=args.device,
        trust_remote_code=args.trust_remote_code,
        judge=judge,
    ).execute(progress)
    return metrics | {"out": str(args.out), "report": str(args.out / "report.html")}


def describe(result: dict[str, Any]) -> str:
    chance = result["chance"]
    rows = result["methods"] | {
        "blank image": result["blank_image"],
        "chance": {"p_cont": chance["p_cont"], "fresh_attacker_ba": chance["attacker_ba"]},
    }
    return f"{options.table(rows, COLUMNS)}\nReport: {result['report']}"


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.replace("-", "_"), value
