"""`pairveil edge export`."""

import argparse
from pathlib import Path
from typing import Any

from modeling.edge.commands import options
from modeling.errors import ModelingError
from modeling.progress import Progress

HELP = "Write the encoder and a filter as one ONNX file, which a device runs without torch."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_filter(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.onnx")
    about = "bits of the encoder's weights (default: 8)"
    parser.add_argument("--weights", type=int, choices=(8, 32), default=8, help=about)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    if args.out.suffix.lower() != options.ONNX or args.out.is_dir():
        raise ModelingError(f"Name a file that ends in {options.ONNX}.", flag="--out")
    from modeling.edge.export import export

    device = options.torch_device(args, progress, device="cpu", precision="float32")
    progress.stage("Exporting")
    error = export(device, args.out, args.weights)
    return {"file": str(args.out), "bytes": args.out.stat().st_size, "token_error": error}


def describe(result: dict[str, Any]) -> str:
    return (
        f"{result['file']}: {result['bytes'] / 1e6:.0f} MB. On a test picture its tokens differ "
        f"from torch's by {result['token_error']:.1%}."
    )
