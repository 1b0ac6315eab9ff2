"""`pairveil privlex explain`."""

import argparse
from pathlib import Path
from typing import Any

from modeling.privlex.commands import options
from modeling.progress import Progress

HELP = "Print each image's probability of being private, and the concepts found in it."
SIGNS = {1: "+", -1: "-", 0: "0"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("classifier", type=Path, metavar="MODEL", help="model.json, or its folder")
    parser.add_argument("images", type=Path, nargs="+", metavar="IMAGE", help="files or folders")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a sheet of images")
    options.add_threshold_option(parser)
    options.add_encoder_options(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.privlex.classifier import Classifier
    from modeling.privlex.explanation import Explainer
    from modeling.privlex.sheet import explanation_sheet

    classifier = Classifier.load(args.classifier)
    encoder = options.encoder_from(args, classifier.encoder, progress)
    explainer = Explainer(encoder, classifier, threshold=args.threshold)
    paths = [image for path in args.images for image in _images_at(path)]
    entries = list(explainer.explain(paths))
    images = [entry for entry in entries if "error" not in entry]
    if args.html:
        explanation_sheet(entries, explainer).write(args.html)
    return {
        "images": images,
        "refused": [{"where": e["image"], "reason": e["error"]} for e in entries if "error" in e],
        "threshold": explainer.threshold,
        "notes": explainer.notes,
        "html": args.html and str(args.html),
    }


def describe(result: dict[str, Any]) -> str:
    lines = []
    for image in result["images"]:
        verdict = "private" if image["private"] else "public"
        risks = f"; high-risk: {', '.join(image['risks'])}" if image["high_risk"] else ""
        lines.append(f"{image['image']}: {verdict}, P(private) = {image['probability']:.3f}{risks}")
        lines += [
            f"  {SIGNS[each['sign']]} {each['name']:<30} {each['score']:6.3f}"
            + ("" if each["detected"] else "  (below the threshold)")
            for each in image["concepts"]
        ]
    if lines:
        lines.append("Weights: + toward private, - toward public, 0 none.")
    lines += [f"Refused: {each['reason']}" for each in result["refused"]]
    lines += [f"Note: {note}" for note in result["notes"]]
    return "\n".join(lines + ([f"Wrote {result['html']}."] if result["html"] else []))


def _images_at(path: Path) -> list[Path]:
    from PIL import Image

    if not path.is_dir():
        return [path]
    suffixes = {suffix for suffix, kind in Image.registered_extensions().items() if kind in Image.OPEN}
    found = [each for each in path.rglob("*") if each.suffix.lower() in suffixes and each.is_file()]
    return sorted(found) or [path]
