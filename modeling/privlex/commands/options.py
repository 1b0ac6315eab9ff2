"""The options that several PrivLEX commands share."""

import argparse
import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from modeling.privlex.concepts import SHIPPED_NAME
from modeling.privlex.settings import PRESETS, Settings
from modeling.progress import Progress

if TYPE_CHECKING:
    from modeling.privlex.encoder import Encoder


def whole(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def cosine(text: str) -> float:
    if not math.fabs(value := float(text)) <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not between -1 and 1")
    return value


def add_encoder_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("encoder").add_argument
    add("--model", metavar="ID", help="a CLIP or SigLIP model: its hub name, or a folder")
    add("--cache", type=Path, metavar="DIR", help="where embeddings are kept between runs")
    add("--device", default="auto", help="auto (CUDA if there is one), cpu, cuda:1, ...")
    add("--batch-size", type=positive, default=32, metavar="N", help="(default: %(default)s)")


def add_concept_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--concepts",
        default=SHIPPED_NAME,
        metavar="CSV",
        help="W3C's pd.csv, or a CSV of names and descriptions (default: the shipped 131)",
    )
    parser.add_argument(
        "--examples", action="store_true", help="add each concept's narrower terms to its text"
    )


def add_threshold_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threshold", type=cosine, metavar="COSINE", help="the score that detects a concept"
    )


def add_training_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("release", type=Path, metavar="RELEASE_DIR")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    add("--preset", choices=PRESETS, default="default", help="paper: the published settings")
    add("--trials", type=positive, metavar="N", help="trials of the search (default: 100)")
    add("--seeds", type=whole, nargs="+", metavar="S", help="(default: the paper's ten)")
    add("--max-weights", type=whole, metavar="N", help="non-zero weights allowed; 0: any number")
    add_encoder_options(parser)


def settings_from(args: argparse.Namespace) -> Settings:
    names = ("model", "trials", "max_weights", "threshold")
    given = {name: value for name in names if (value := getattr(args, name, None)) is not None}
    preset = PRESETS[args.preset]
    return replace(preset, **given, seeds=tuple(dict.fromkeys(args.seeds or preset.seeds)))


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


def list_name(source: str) -> str:
    """What a report calls a concept list. A result that is shared must not show local paths."""
    return Path(source).name
