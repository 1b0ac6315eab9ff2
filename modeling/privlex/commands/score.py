"""`pairveil privlex score`."""

import argparse
import json
from pathlib import Path
from typing import Any

from modeling.errors import ModelingError
from modeling.files import atomic_file
from modeling.privlex.commands import options
from modeling.privlex.commands.output import remarks
from modeling.privlex.concepts import SHIPPED_NAME, load_concepts
from modeling.privlex.settings import SIGLIP
from modeling.progress import Progress
from modeling.text import read_text

HELP = "Score many images into a JSONL file, with a trained model or with concepts alone."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--images-from", type=Path, required=True, metavar="LIST", help="one image's path a line")
    add("--out", type=Path, required=True, metavar="FILE", help="gets one line for each image")
    add("--classifier", type=Path, metavar="MODEL", help="model.json, or its folder")
    add("--all-scores", action="store_true", help="also write every concept's cosine")
    options.add_concept_options(parser)
    options.add_threshold_options(parser)
    options.add_encoder_options(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.privlex.classifier import Classifier
    from modeling.privlex.explanation import explain

    if args.classifier and (args.concepts != SHIPPED_NAME or args.examples):
        raise ModelingError("A classifier has its own concepts: drop --concepts and --examples.")
    if args.out.is_dir():
        raise ModelingError(f"{args.out} is a folder. Give --out the name of a file.")
    classifier = Classifier.load(args.classifier) if args.classifier else None
    lines = [line for line in read_text(args.images_from).split("\n") if line.strip()]
    if any("\0" in line for line in lines):
        raise ModelingError(f"{args.images_from} is not a list of paths.")
    encoder = options.encoder_from(args, classifier.encoder if classifier else SIGLIP, progress)
    explanations = explain(
        [Path(line) for line in lines],
        encoder,
        classifier or load_concepts(args.concepts, examples=args.examples),
        threshold=args.threshold,
        risk_threshold=args.risk_threshold,
        all_scores=args.all_scores,
    )
    with atomic_file(args.out) as file:
        for line, entry in zip(lines, explanations.entries, strict=True):
            file.write(json.dumps(entry | {"image": line}).encode() + b"\n")
    return {
        "scored": sum(not entry["error"] for entry in explanations.entries),
        "high_risk": sum(bool(entry["high_risk"]) for entry in explanations.entries),
        "model": encoder.model,
        "out": str(args.out),
        **explanations.summary(),
    }


def describe(result: dict[str, Any]) -> str:
    headline = "Scored {scored:,} images into {out}. High-risk: {high_risk:,}.".format(**result)
    return "\n".join([headline, *remarks(result)])
