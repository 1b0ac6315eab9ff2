"""`pairveil train tgap`."""

import argparse
from pathlib import Path
from typing import Any

from modeling import own_code
from modeling.arguments import positive_float
from modeling.defences import ABLATED, CHECKPOINT, DEFENCES, IDENTITY, TGAP, Defence
from modeling.evaluation.wording import Wording
from modeling.experiment.commands import options
from modeling.experiment.run_folder import BLANK, MACHINE, OVERLAP, PLAN, REFERENCES, read_plan
from modeling.metrics import utility_name
from modeling.progress import Progress
from modeling.release import Release
from modeling.settings import METHOD_SETTINGS, PRESETS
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
    add("--model", metavar="ID", help=f"hub id, folder or module:Class (default: {DEFAULT_MODEL})")
    add(
        "--methods",
        nargs="+",
        type=_method,
        default=[TGAP],
        metavar="M",
        help=f"any of {', '.join(DEFENCES)} (default: tgap), or your own module:Class. "
        "identity always runs, and hardened brings utility_only to compare with",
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
    add("--checkpoints", nargs="+", default=[], metavar="ID", help="other weights, as baselines")
    add(
        "--attacker-model",
        action="append",
        default=[],
        metavar="ID",
        help="the bridge attacker's LLM (default: the model's). Repeat it for several attackers",
    )
    add("--attackers", nargs="+", default=[], metavar="A", help="also your own, as module:Class")
    add(
        "--attacker-data", type=Path, metavar="RELEASE_DIR", help="more records, for attackers only"
    )
    options.add_wording(parser)
    options.add_loading(parser)
    options.add_endpoint(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.attacks import ATTACKERS, BRIDGE, Attacker
    from modeling.attacks.llm_bridge import bridge_into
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
        if name in METHOD_SETTINGS or not args.preset
    }
    lender = args.filters_from or begun.get("filters_from")
    defences = [_defence(args, name) for name in args.methods]
    for each in filter(own_code.is_own, defences):
        hooks = ("filter_image", "filter_tokens", "protect")
        if all(getattr(each, hook) is getattr(Defence, hook) for hook in hooks):
            progress.say(f"Warning: {each.__name__} has no filter_image and no filter_tokens.")
    attackers = {name: each.load() for name, each in ATTACKERS.items()}
    for name in (name for name in args.attackers if name not in ATTACKERS):
        attackers[name] = options.own_class(args, name, own_code.ATTACKER_GROUP, Attacker)
    first, *further = list(dict.fromkeys(args.attacker_model)) or [None]
    attackers |= {f"{BRIDGE} {name}": bridge_into(name) for name in further}
    checkpoints = [CHECKPOINT + name for name in args.checkpoints]
    controls = [] if lender else [name for each in defences for name in each.controls]
    ablations = [] if args.ablate is None else [ABLATED[term] for term in args.ablate or ABLATED]
    default_curve = [strength for each in defences for strength in each.default_curve]
    model = args.model or begun.get("model", DEFAULT_MODEL)
    methods = (IDENTITY, *args.methods, *controls, *ablations, *checkpoints)
    judge = None
    if args.judge_model:
        judge = Judge(ServedModel(args.endpoint, args.judge_model, release))
        judge.endpoint.require_any(release.examples())
    metrics = Run(
        release=release,
        out=args.out,
        seeds=seeds,
        methods={name: _defence(args, name) for name in methods},
        attackers=attackers,
        attacker_data=args.attacker_data and Release(args.attacker_data),
        own_model=options.own_model(args),
        model=model,
        attacker_model=first or begun.get("attacker_model") or model,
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
        "question only": {"fresh_attacker_ba": chance["question_only_ba"]},
    }
    table = options.table(rows, COLUMNS | {"u_rel": utility_name(result)})
    return "\n".join([table, *result["notes"], f"Report: {result['report']}"])


def _method(name: str) -> str:
    if name.replace("-", "_") in DEFENCES:
        return name.replace("-", "_")
    is_taken = name in (BLANK, MACHINE, OVERLAP, PLAN, REFERENCES)
    if is_taken or not own_code.class_path(name, own_code.DEFENCE_GROUP):
        raise argparse.ArgumentTypeError(
            f"{name!r} is not one of {', '.join(DEFENCES)}, an installed defence, or module:Class"
        )
    return name


def _defence(args: argparse.Namespace, name: str) -> Any:
    if name in DEFENCES:
        return DEFENCES[name].load()
    if name.startswith(CHECKPOINT):
        from modeling.defences.checkpoint import checkpoint_defence

        return checkpoint_defence(name.removeprefix(CHECKPOINT))
    return options.own_class(args, name, own_code.DEFENCE_GROUP, Defence)


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.replace("-", "_"), value
