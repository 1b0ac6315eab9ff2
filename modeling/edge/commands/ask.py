"""`pairveil edge ask`."""

import argparse
from typing import Any

from modeling.edge.commands import options
from modeling.edge.questions import checked_questions
from modeling.files import open_image
from modeling.progress import Progress

HELP = "Encode and filter a photograph here, and ask a server about its tokens."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_filter(parser)
    options.add_photo(parser)
    parser.add_argument("--server", required=True, metavar="URL", help="that of edge serve")
    options.add_bits(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.edge.client import Client

    client, questions = Client(args.server), checked_questions(args.ask)
    picture = open_image(args.photo)
    tokens = options.open_device(args, progress).process(picture)[1].dumps(args.bits)
    return {"answers": client.ask(tokens, questions), "bytes": len(tokens)}


def describe(result: dict[str, Any]) -> str:
    said = (
        f"{each['question']}\n  {options.printable(each['answer'])}" for each in result["answers"]
    )
    return "\n".join([*said, f"Sent {result['bytes']:,} bytes of tokens, and no pixels."])
