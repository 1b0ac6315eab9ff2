"""`pairveil privlex explain`."""

import argparse
from pathlib import Path
from typing import Any

from modeling.errors import ModelingError
from modeling.privlex.commands import options
from modeling.privlex.commands.output import remarks
from modeling.progress import Progress

HELP = "Print each image's probability of being private, and the concepts found in it."
SIGNS = {1: "+", -1: "-", 0: "0"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("classifier", type=Path, metavar="MODEL", help="model.json, or its folder")
    parser.add_argument("images", type=Path, nargs="+", metavar="IMAGE", help="files or folders")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a sheet of images")
    options.add_threshold_options(parser)
    options.add_encoder_options(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.privlex.classifier import Classifier
    from modeling.privlex.explanation import explain
    from modeling.privlex.sheet import explanation_sheet

    if args.html and args.html.suffix.lower() not in (".html", ".htm"):
        # `--html *.jpg` would write over the first photograph.
        raise ModelingError(f"--html needs a file name that ends in .html, not {args.html}.")
    classifier = Classifier.load(args.classifier)
    encoder = options.encoder_from(args, classifier.encoder, progress)
    explanations = explain(
        [image for path in args.images for image in _images_at(path)],
        encoder,
        classifier,
        threshold=args.threshold,
        risk_threshold=args.risk_threshold,
    )
    if args.html:
        explanation_sheet(explanations, classifier).write(args.html)
    return {
        "images": [entry for entry in explanations.entries if not entry["error"]],
        "report": args.html and str(args.html),
        **explanations.summary(),
    }


def describe(result: dict[str, Any]) -> str:
    lines = []
    for image in result["images"]:
        verdict = "private" if image["private"] else "public"
        risks = f"; high-risk: {', '.join(image['risks'])}" if image["high_risk"] else ""
        lines.append(f"{image['image']}: {verdict}, P(private) = {image['probability']:.3f}{risks}")
        lines += [
            f"  {SIGNS[each['sign']]} {each['name']:<30} {each['score']:z6.3f}"
            + ("" if each["detected"] else "  (below the threshold)")
            for each in image["concepts"]
        ]
    if lines:
        lines.append("Weights: + toward private, - toward public, 0 none.")
    return "\n".join(lines + remarks(result))


def _images_at(path: Path) -> list[Path]:
    from PIL import Image

    if not path.is_dir():
        return [path]
    suffixes = {
        suffix for suffix, kind in Image.registered_extensions().items() if kind in Image.OPEN
    }
    found = [each for each in path.rglob("*") if each.suffix.lower() in suffixes and each.is_file()]
    return sorted(found) or [path]
