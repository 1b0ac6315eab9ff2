"""`pairveil edge serve`."""

import argparse
import socket
from typing import Any

from modeling.arguments import number
from modeling.chat.endpoint import is_loopback
from modeling.errors import ModelingError
from modeling.experiment.commands import options
from modeling.progress import Progress
from modeling.vlm.families import DEFAULT_MODEL

HELP = "Serve a model's language half, which answers questions about tokens."
PORT = 8100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", default=DEFAULT_MODEL, metavar="ID", help="default: %(default)s")
    add("--host", default="127.0.0.1", help="any but loopback needs PAIRVEIL_EDGE_KEY")
    add("--port", type=number(int, 0, 65535, "a port"), default=PORT, metavar="N")
    options.add_loading(parser, caches=False)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    import waitress

    from modeling.edge.client import KEY_VARIABLE, edge_key
    from modeling.edge.server import MOST_WAITING, Server
    from modeling.edge.wire import MOST_BYTES
    from modeling.vlm.loading import load_source

    key, host = edge_key(), args.host.strip("[]")
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    if not key and not is_loopback(f"//{name}"):
        raise ModelingError(f"To listen beyond this machine, set {KEY_VARIABLE} to a random key.")
    progress.stage(f"Loading {args.model}")
    source = load_source(args.model, options.own_model(args), "decoder", **options.loading(args))
    application = Server(source, key)
    try:
        listener = socket.create_server((host, args.port), family=family)
    except OSError as error:
        raise ModelingError(f"Cannot listen there: {error.strerror}.", flag="--port") from None
    url = f"http://{name}:{listener.getsockname()[1]}"
    progress.stage("Serving")
    progress.say(f"Serving at {url}. Ctrl+C stops it.")
    waitress.create_server(
        application,
        sockets=[listener],
        # The spare threads turn requests away while the others wait for the model.
        threads=MOST_WAITING + 2,
        max_request_body_size=MOST_BYTES,
    ).run()
    return {"url": url}


def describe(result: dict[str, Any]) -> str:
    return f"Stopped serving at {result['url']}."
