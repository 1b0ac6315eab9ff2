"""`pairveil privlex compare-weights`."""

import argparse
from pathlib import Path
from typing import Any

from modeling.arguments import add_out
from modeling.errors import ModelingError
from modeling.privlex.commands import options
from modeling.privlex.commands.output import remarks, write_results
from modeling.progress import Progress

HELP = "Plot the weights of models trained on different datasets, side by side."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("classifiers", type=Path, nargs="+", metavar="MODEL", help="model.json, or its folder")
    add("--names", nargs="+", metavar="NAME", help="what to call each (default: its release)")
    add_out(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.privlex.classifier import Classifier
    from modeling.privlex.comparison import compare_weights, weights_report

    if len(args.classifiers) < 2:
        raise ModelingError("Give at least two models to compare.")
    if args.names and len(args.names) != len(args.classifiers):
        raise ModelingError("Give --names one name for each model.")
    classifiers = [Classifier.load(path) for path in args.classifiers]
    options.prepare_analysis_folder(args.out)
    names = options.distinct(args.names or [each.release for each in classifiers])
    metrics = compare_weights(dict(zip(names, classifiers, strict=True)))
    return write_results(args.out, metrics, weights_report(metrics))


def describe(result: dict[str, Any]) -> str:
    lines = [
        f"{kind.capitalize()}: {', '.join(names) or 'none'}"
        for kind, names in result["agreement"].items()
    ]
    return "\n".join(lines + remarks(result))
