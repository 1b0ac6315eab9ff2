"""`pairveil edge encode`."""

import argparse
from typing import Any

from modeling.edge.commands import options
from modeling.progress import Progress

HELP = "Encode and filter photographs as a device would, and write all that a server gets."
describe = options.describe_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_filter(parser)
    options.add_photos(parser)
    options.add_bits(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    paths = options.targets(args, ".safetensors")
    device = options.open_device(args, progress)
    return options.write_each(paths, lambda p: device.process(p)[1].dumps(args.bits), progress)
