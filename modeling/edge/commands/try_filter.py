"""`pairveil try`."""

import argparse
from pathlib import Path
from typing import Any

from modeling.edge.commands import options
from modeling.edge.questions import checked_questions
from modeling.errors import ModelingError
from modeling.files import atomic_file, open_image
from modeling.progress import Progress

HELP = "Ask about a photograph before and after a filter. The photograph is not kept."
PICTURE_FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_filter(parser)
    options.add_photo(parser)
    about = "write the photograph beside what is left of it, as .jpg or .png"
    parser.add_argument("--picture", type=Path, metavar="FILE", help=about)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    questions, picture, out = checked_questions(args.ask), open_image(args.photo), args.picture
    if out and (out.suffix.lower() not in PICTURE_FORMATS or out.resolve() == args.photo.resolve()):
        raise ModelingError("Name a .jpg or .png file other than the photograph.", flag="--picture")
    from modeling.edge.trying import try_filter

    device = options.torch_device(args, progress, half="")
    progress.stage("Asking")
    result, both = try_filter(device, args.filter, picture, questions)
    if out:
        with atomic_file(out) as file:
            both.save(file, PICTURE_FORMATS[out.suffix.lower()], quality=85)
    return result


def describe(result: dict[str, Any]) -> str:
    lines = []
    for each in result["answers"]:
        before, after = (options.printable(each[when]) for when in ("before", "after"))
        lines += [each["question"], f"  Before: {before}", f"  After:  {after}"]
    lines.append(result["removed"]["summary"])
    for each in result["attacker"]:
        lines.append(
            f"An attacker's guess at the {each['attribute']}, of the classes that it knows"
        )
        lines += [
            f"  {when.title() + ':':<7} {options.printable(it['guess'])} ({it['probability']:.0%} "
            f"sure; right for {it['accuracy']:.0%} in the run, where chance is {it['chance']:.0%})"
            for when in ("before", "after")
            if (it := each[when])
        ]
    if not result["attacker"]:
        lines.append("No attacker's guess: the run's .attacker files are not beside the filter.")
    return "\n".join(lines)
