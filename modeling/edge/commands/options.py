"""What the commands that use a filter share."""

import argparse
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL.Image import Image

from modeling.arguments import add_out
from modeling.errors import ModelingError
from modeling.experiment.commands import options
from modeling.files import UnreadableImageError, atomic_file, open_image, private_folder
from modeling.progress import Progress

ONNX = ".onnx"


def add_filter(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("filter", type=Path, metavar="FILTER", help="a run's filter.safetensors")
    parser.add_argument("--model", metavar="ID", help="default: the one that the filter names")
    options.add_loading(parser, caches=False)


def add_photo(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("photo", type=Path, metavar="PHOTO")
    add("--ask", nargs="+", action="extend", required=True, metavar="QUESTION")


def add_photos(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", type=Path, nargs="+", metavar="PHOTO")
    add_out(parser)


def add_bits(parser: argparse.ArgumentParser) -> None:
    about = "of each number in a token (default: 32, as floats)"
    parser.add_argument("--bits", type=int, choices=(8, 32), default=32, help=about)


def open_device(args: argparse.Namespace, progress: Progress) -> Any:
    """An `OnnxDevice` for the file of `edge export`, and otherwise a `Device`."""
    if args.filter.suffix.lower() != ONNX:
        return torch_device(args, progress)
    from modeling.edge.onnx_device import OnnxDevice

    if args.model:
        raise ModelingError(f"{args.filter} holds its own encoder, so leave out --model.")
    return OnnxDevice(args.filter)


def torch_device(args: argparse.Namespace, progress: Progress, **more: Any) -> Any:
    if args.filter.suffix.lower() == ONNX:
        raise ModelingError("This command takes a run's filter.safetensors, and no ONNX file.")
    from modeling.edge.device import Device

    options.require_named_model(args)
    progress.stage("Loading the model")
    loading = options.loading(args) | more
    return Device(args.filter, args.model, own=options.own_model(args), **loading)


def targets(args: argparse.Namespace, suffix: str) -> dict[Path, Path]:
    """Where each photograph's result goes."""
    paths = {photo: args.out / f"{photo.stem}{suffix}" for photo in args.photos}
    name, count = Counter(each.name.casefold() for each in paths.values()).most_common(1)[0]
    if count > 1:
        raise ModelingError(f"{count} photographs would be written as {name}. Rename them.")
    for photo, target in paths.items():
        if target.exists() and photo.exists() and target.samefile(photo):
            raise ModelingError(f"That would replace {photo}. Choose another folder.", flag="--out")
    return paths


def write_each(
    paths: dict[Path, Path], make: Callable[[Image], bytes], progress: Progress
) -> dict[str, Any]:
    files, refused = [], []
    for photo, target in progress.track("Filtering", paths.items()):
        try:
            content = make(open_image(photo))
        except UnreadableImageError as error:
            refused.append({"where": str(photo), "reason": str(error)})
            continue
        private_folder(target.parent)
        with atomic_file(target) as file:
            file.write(content)
        files.append({"photo": str(photo), "file": str(target), "bytes": len(content)})
    return {"files": files, "refused": refused}


def describe_files(result: dict[str, Any]) -> str:
    lines = [f"{each['file']}: {each['bytes']:,} bytes" for each in result["files"]]
    return "\n".join(lines + [f"Refused: {each['reason']}" for each in result["refused"]])


def printable(text: str) -> str:
    """A model's words must not steer the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)
