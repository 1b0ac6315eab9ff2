"""The options that several PrivLEX commands share."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from modeling.arguments import add_release, number, positive, positive_float, whole
from modeling.errors import ModelingError
from modeling.privlex.concepts import SHIPPED_NAME, Concept, load_concepts
from modeling.privlex.settings import MODEL_FILE, PRESETS, Settings
from modeling.progress import Progress

if TYPE_CHECKING:
    from modeling.privlex.encoder import Encoder

cosine = number(float, -1, 1, "between -1 and 1")
balance = number(float, 0, 3, "between 0 and 3")


def add_encoder_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("encoder").add_argument
    add("--model", metavar="ID", help="a CLIP or SigLIP model: its hub name, or a folder")
    add("--cache", type=Path, metavar="DIR", help="where embeddings are kept between runs")
    add("--device", default="auto", help="auto (CUDA if there is one), cpu, cuda:1, ...")
    add("--batch-size", type=positive, default=32, metavar="N", help="(default: %(default)s)")


def add_concept_options(parser: argparse.ArgumentParser, *, several: bool = False) -> None:
    parser.add_argument(
        "--concepts",
        nargs="+" if several else None,
        default=[SHIPPED_NAME] if several else SHIPPED_NAME,
        metavar="CSV",
        help=f"W3C's pd.csv, a CSV of names and descriptions, or {SHIPPED_NAME} (the default)",
    )
    parser.add_argument(
        "--examples", action="store_true", help="add each concept's narrower terms to its text"
    )


def add_threshold_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--threshold", type=cosine, metavar="COSINE", help="the score that detects a concept")
    add("--risk-threshold", type=cosine, metavar="COSINE", help="the score that flags a high risk")


def add_training_options(parser: argparse.ArgumentParser) -> None:
    add_release(parser)
    add = parser.add_argument_group("training").add_argument
    add("--preset", choices=PRESETS, default="default", help="paper: the published settings")
    add("--trials", type=positive, metavar="N", help="trials of the search (default: 100)")
    add("--seeds", type=whole, nargs="+", metavar="S", help="(default: the paper's ten)")
    add("--max-weights", type=whole, metavar="N", help="non-zero weights allowed; 0: any number")
    add("--c", type=positive_float, help="fix the inverse strength of the L1 penalty")
    add("--max-iter", type=positive, metavar="N", help="fix liblinear's limit on iterations")
    add("--balance", type=balance, help="fix the class weights: 0 is none, and 1 is balanced")
    add(
        "--refit",
        action=argparse.BooleanOptionalAction,
        help="fit the final model on train and validation together (default: for a small set)",
    )
    add_encoder_options(parser)


def settings_from(args: argparse.Namespace) -> Settings:
    given = {
        "model": args.model,
        "trials": args.trials,
        "seeds": args.seeds and tuple(dict.fromkeys(args.seeds)),
        # A fixed C decides the number of weights.
        "max_weights": 0 if args.c and args.max_weights is None else args.max_weights,
        "c_range": args.c and (args.c, args.c),
        "max_iter_range": args.max_iter and (args.max_iter, args.max_iter),
        "balances": None if args.balance is None else (args.balance,),
        "refit": args.refit,
    }
    return replace(PRESETS[args.preset], **{k: v for k, v in given.items() if v is not None})


def lists_from(args: argparse.Namespace) -> dict[str, list[Concept]]:
    """Each concept list under its file's name: results get shared, so they show no local path."""
    lists = [load_concepts(source, examples=args.examples) for source in args.concepts]
    return dict(zip(distinct([Path(each).name for each in args.concepts]), lists, strict=True))


def distinct(names: list[str]) -> list[str]:
    if len(set(names)) == len(names):
        return names
    return [f"{name} ({n})" for n, name in enumerate(names, 1)]


def prepare_analysis_folder(out: Path) -> None:
    if (out / MODEL_FILE).exists():
        raise ModelingError(f"{out} holds a trained model and its report. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)


def encoder_from(args: argparse.Namespace, model: str, progress: Progress) -> "Encoder":
    """The encoder that --model names, or else `model`."""
    from modeling.privlex.encoder import Encoder

    return Encoder(
        args.model or model,
        cache=args.cache,
        device=args.device,
        batch_size=args.batch_size,
        progress=progress,
    )
