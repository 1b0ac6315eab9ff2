"""`pairveil redact`."""

import argparse
import io
from typing import Any

from PIL.Image import Image

from modeling.edge.commands import options
from modeling.errors import ModelingError
from modeling.progress import Progress

HELP = "Paint the evidence out of photographs, so that they can go to any model."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_filter(parser)
    options.add_photos(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    paths = options.targets(args, ".png")
    device, changed = options.open_device(args, progress), []
    if not device.changes_pixels:
        raise ModelingError(
            f"{args.filter} filters tokens, and yields no picture. Train one with --methods redact."
        )

    def png(picture: Image) -> bytes:
        painted, content = device.process(picture)[0], io.BytesIO()
        changed.append(painted is not picture)
        painted.info.clear()
        painted.save(content, "PNG", compress_level=3)
        return content.getvalue()

    result = options.write_each(paths, png, progress)
    for file, is_changed in zip(result["files"], changed, strict=True):
        file["changed"] = is_changed
    return result


def describe(result: dict[str, Any]) -> str:
    same = [each["photo"] for each in result["files"] if not each["changed"]]
    return "\n".join([options.describe_files(result), *(f"Found nothing in {p}." for p in same)])
