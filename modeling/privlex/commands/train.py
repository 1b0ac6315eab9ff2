"""`pairveil train privlex`."""

import argparse
from typing import Any

from modeling.privlex.commands import options
from modeling.privlex.concepts import load_concepts
from modeling.progress import Progress
from modeling.release import Release
from modeling.runtime import write_json

HELP = "Train a PrivLEX private/public classifier on a release, and evaluate it."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_training_options(parser)
    options.add_concept_options(parser)
    options.add_threshold_option(parser)
    # `train tgap` and `train privlex` share one documented command line.
    parser.add_argument("--methods", nargs="+", choices=["privlex"], help=argparse.SUPPRESS)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.privlex.classifier import MODEL_FILE
    from modeling.privlex.labelled import embed_release, read_labels
    from modeling.privlex.report import training_report
    from modeling.privlex.training import train

    settings = options.settings_from(args)
    concepts = load_concepts(args.concepts, examples=args.examples)
    labels = read_labels(Release(args.release))
    args.out.mkdir(parents=True, exist_ok=True)
    encoder = options.encoder_from(args, settings.model, progress)
    data = embed_release(labels, encoder)
    classifier, metrics = train(data, concepts, encoder, settings, progress)
    metrics |= {"preset": args.preset, "concept_list": options.list_name(args.concepts)}
    classifier.save(args.out / MODEL_FILE)
    training_report(classifier, metrics).write(args.out / "report.html")
    write_json(args.out / "metrics.json", metrics)
    return metrics | {"out": str(args.out)}


def describe(result: dict[str, Any]) -> str:
    test, probe = result["test"], result["linear_probe"]["test"]
    low, high = test["intervals"]["balanced_accuracy"]
    return "\n".join(
        [
            f"PrivLEX gives weight to {result['nonzero_weights']} of {result['concepts']} concepts.",
            f"On {test['images']} test images: balanced accuracy {test['balanced_accuracy']:.3f} "
            f"(95% interval {low:.3f} to {high:.3f}), macro-F1 {test['f1_macro']:.3f}.",
            f"A linear probe, which explains nothing: {probe['balanced_accuracy']:.3f} "
            f"and {probe['f1_macro']:.3f}.",
            *(f"Note: {note}" for note in result["notes"]),
            f"Wrote model.json, metrics.json and report.html to {result['out']}.",
        ]
    )
