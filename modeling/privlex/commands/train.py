"""`pairveil train privlex`."""

import argparse
from pathlib import Path
from typing import Any

from modeling.files import write_json
from modeling.privlex.commands import options
from modeling.privlex.commands.output import remarks, with_interval, write_results
from modeling.privlex.concepts import SHIPPED_NAME, load_concepts
from modeling.privlex.settings import MODEL_FILE
from modeling.progress import Progress
from modeling.release import Release

HELP = "Train a PrivLEX private/public classifier on a release, and evaluate it."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_training_options(parser)
    options.add_concept_options(parser)
    # `train tgap` and `train privlex` share one documented command line.
    parser.add_argument("--methods", nargs="+", choices=["privlex"], help=argparse.SUPPRESS)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.privlex.labelled import LabelledImages
    from modeling.privlex.report import training_report
    from modeling.privlex.training import train

    settings = options.settings_from(args)
    concepts = load_concepts(args.concepts, examples=args.examples)
    data = LabelledImages(Release(args.release))
    args.out.mkdir(parents=True, exist_ok=True)
    data.embed(options.encoder_from(args, settings.model, progress))
    classifier, metrics = train(data, concepts, settings, progress)
    concept_list = Path(args.concepts).name + (", with examples" if args.examples else "")
    metrics |= {"preset": args.preset, "concept_list": concept_list}
    if args.preset == "paper" and args.concepts == SHIPPED_NAME:
        metrics["notes"].append("For the paper's own concept texts, give --concepts W3C's pd.csv.")
    write_json(args.out / MODEL_FILE, classifier.content())
    result = write_results(args.out, metrics, training_report(classifier, metrics))
    return result | {"classifier": str(args.out / MODEL_FILE)}


def describe(result: dict[str, Any]) -> str:
    test, probe = result["test"], result["linear_probe"]["test"]
    lines = [
        "PrivLEX gives weight to {nonzero_weights} of {concepts} concepts.".format(**result),
        f"On {test['images']:,} test images: balanced accuracy "
        f"{with_interval(test, 'balanced_accuracy')}, macro-F1 {test['f1_macro']:.3f}.",
        f"A linear probe, which explains nothing: {probe['balanced_accuracy']:.3f} "
        f"and {probe['f1_macro']:.3f}.",
        *remarks(result),
        f"Model: {result['classifier']}",
    ]
    return "\n".join(lines)
