"""`pairveil privlex detection`."""

import argparse
from pathlib import Path
from typing import Any

from modeling.arguments import add_out
from modeling.errors import ModelingError
from modeling.privlex.commands import options
from modeling.privlex.commands.output import remarks, write_results
from modeling.privlex.concept_labels import read_concept_labels, release_concept_labels
from modeling.privlex.settings import SIGLIP
from modeling.progress import Progress
from modeling.release import Release

HELP = "Measure how well each concept is detected, on images that have concept labels."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, metavar="LABELS", help="a release, or a CSV: photoid, concepts, split")
    add("--images", type=Path, metavar="DIR", help="the folder of a CSV's images")
    add_out(parser)
    options.add_concept_options(parser, several=True)
    options.add_encoder_options(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.privlex.detection import detection_report, measure_detection

    lists = options.lists_from(args)
    if args.labels.is_dir():
        labels = release_concept_labels(Release(args.labels))
    elif args.images:
        labels = read_concept_labels(args.labels, args.images)
    else:
        raise ModelingError("Give a release's folder, or a CSV with --images.")
    options.prepare_analysis_folder(args.out)
    metrics = measure_detection(labels, lists, options.encoder_from(args, SIGLIP, progress))
    return write_results(args.out, metrics, detection_report(metrics))


def describe(result: dict[str, Any]) -> str:
    lines = [
        f"{name}: mean balanced accuracy {each['mean_balanced_accuracy']:.3f} "
        f"over {len(each['concepts'])} concepts"
        for name, each in result["lists"].items()
    ]
    return "\n".join(lines + remarks(result))
