"""`pairveil train privlex`."""

import argparse
from pathlib import Path
from typing import Any

from modeling.files import cache_folder, write_json
from modeling.privlex.commands import options
from modeling.privlex.commands.output import remarks, with_interval, write_results
from modeling.privlex.concepts import SHIPPED_NAME, load_concepts
from modeling.privlex.settings import MODEL_FILE
from modeling.progress import Progress
from modeling.release import Release

HELP = "Train a PrivLEX private/public classifier on a release, and evaluate it."
SHEET = "examples.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_training_options(parser)
    options.add_concept_options(parser)
    add = parser.add_argument_group("a rival classifier").add_argument
    add("--rival-model", metavar="NAME", help="a served VLM, asked about each test image")
    add("--endpoint", metavar="URL", help="its OpenAI-compatible server (default: OPENAI_BASE_URL)")
    # `train tgap` and `train privlex` share one documented command line.
    parser.add_argument("--methods", nargs="+", choices=["privlex"], help=argparse.SUPPRESS)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.privlex.labelled import LabelledImages
    from modeling.privlex.report import training_report
    from modeling.privlex.rival import ask_rival, rival_notes
    from modeling.privlex.sheet import mistakes_sheet
    from modeling.privlex.training import train
    from modeling.vlm.served import ServedModel

    settings = options.settings_from(args)
    concepts = load_concepts(args.concepts, examples=args.examples)
    data = LabelledImages(release := Release(args.release))
    if rival := args.rival_model and ServedModel(args.endpoint, args.rival_model, release):
        rival.require_any(data.examples["test"])
    args.out.mkdir(parents=True, exist_ok=True)
    data.embed(options.encoder_from(args, settings.model, progress))
    classifier, predictions, metrics = train(data, concepts, settings, progress)
    if rival:
        metrics["rival"] = ask_rival(rival, data, predictions, cache_folder(args.cache), progress)
        metrics["notes"] += rival_notes(metrics["rival"])
    concept_list = Path(args.concepts).name + (", with examples" if args.examples else "")
    metrics |= {"preset": args.preset, "concept_list": concept_list}
    if args.preset == "paper" and args.concepts == SHIPPED_NAME:
        metrics["notes"].append("For the paper's own concept texts, give --concepts W3C's pd.csv.")
    write_json(args.out / MODEL_FILE, classifier.content())
    mistakes_sheet(data, classifier).write(args.out / SHEET)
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
        *(
            f"{each['model']}: {each['test']['balanced_accuracy']:.3f} "
            f"and {each['test']['f1_macro']:.3f}."
            for each in filter(None, [result.get("rival")])
        ),
        *remarks(result),
        f"Model: {result['classifier']}",
    ]
    return "\n".join(lines)
