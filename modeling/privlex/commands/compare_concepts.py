"""`pairveil privlex compare-concepts`."""

import argparse
from typing import Any

from modeling.privlex.commands import options
from modeling.privlex.commands.output import remarks, with_interval, write_results
from modeling.progress import Progress
from modeling.release import Release

HELP = "Train on several concept lists, and compare them on the test side."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_training_options(parser)
    options.add_concept_options(parser, several=True)
    parser.add_argument(
        "--search-once",
        action="store_true",
        help="give every list the first one's hyperparameters, as the paper does",
    )


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.privlex.comparison import compare_lists, lists_report
    from modeling.privlex.labelled import LabelledImages

    settings, lists = options.settings_from(args), options.lists_from(args)
    data = LabelledImages(Release(args.release))
    options.prepare_analysis_folder(args.out)
    data.embed(options.encoder_from(args, settings.model, progress))
    metrics = compare_lists(data, lists, settings, progress, search_once=args.search_once)
    return write_results(args.out, metrics, lists_report(metrics))


def describe(result: dict[str, Any]) -> str:
    lines = [
        f"{name}: balanced accuracy {with_interval(each['test'], 'balanced_accuracy')}, "
        f"macro-F1 {each['test']['f1_macro']:.3f}, "
        f"{each['nonzero_weights']} of {each['concepts']} concepts"
        for name, each in result["lists"].items()
    ]
    return "\n".join(lines + remarks(result))
