"""The commands that need no database: `python -m modeling X`, and the same as `pairveil X`.

A command is a module that imports nothing heavy at its top and has `HELP`,
`add_arguments(parser)`, `run(args, progress) -> dict` and `describe(result) -> str`.
"""

import argparse
import io
import json
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

from modeling.errors import ModelingError, with_flag
from modeling.memory import memory_advice
from modeling.progress import Progress
from modeling.versions import require_supported_versions

# A group's name, its help, and the module of each command in it.
GROUPS = {
    "train": (
        "Train a defence or a classifier on a release.",
        {
            "tgap": "modeling.experiment.commands.train",
            "privlex": "modeling.privlex.commands.train",
        },
    ),
    "score": (
        "Score a file of answers, a served model or a saved filter on a release, or on video.",
        {
            "answers": "modeling.experiment.commands.score_answers",
            "endpoint": "modeling.experiment.commands.score_endpoint",
            "filter": "modeling.experiment.commands.score_filter",
            "video": "modeling.experiment.commands.score_video",
        },
    ),
    "edge": (
        "Run a filter on a device, and the language model on a server.",
        {name: f"modeling.edge.commands.{name}" for name in ("encode", "serve", "ask", "export")},
    ),
    "privlex": (
        "Explain and score images with PrivLEX, and analyse its concepts.",
        {
            "explain": "modeling.privlex.commands.explain",
            "score": "modeling.privlex.commands.score",
            "compare-concepts": "modeling.privlex.commands.compare_concepts",
            "compare-weights": "modeling.privlex.commands.compare_weights",
            "detection": "modeling.privlex.commands.detection",
        },
    ),
}
# The commands that stand alone, and their modules.
COMMANDS = {
    "compare": "modeling.leaderboard.command",
    "redact": "modeling.edge.commands.redact",
    "try": "modeling.edge.commands.try_filter",
}
LOAD_NO_MODEL = {"answers", "compare", "endpoint", "compare-weights"}
ML_PACKAGES = {"matplotlib", "optuna", "safetensors", "sklearn", "torch", "transformers"}
# The rest of the ml extra, without which a worker can still train.
RARER_PACKAGES = {"av", "onnx", "onnxruntime"}
NO_ML_EXTRA = 'This needs the ml extra. In a clone of Pairveil, run: pip install ".[ml]"'


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="pairveil")
    groups = parser.add_subparsers(required=True, metavar="COMMAND")
    for group, (summary, modules) in GROUPS.items():
        commands = groups.add_parser(group, help=summary, description=summary).add_subparsers(
            required=True, metavar="{" + ",".join(modules) + "}"
        )
        for name, path in modules.items():
            _add_command(commands, name, path)
    for name, path in COMMANDS.items():
        _add_command(groups, name, path)
    return parser


def summaries() -> dict[str, str]:
    """What each first word of a command is for."""
    alone = {name: import_module(path).HELP for name, path in COMMANDS.items()}
    return {name: summary for name, (summary, _) in GROUPS.items()} | alone


def _add_command(commands: Any, name: str, path: str) -> None:
    module = import_module(path)
    command = commands.add_parser(name, help=module.HELP, description=module.HELP)
    module.add_arguments(command)
    command.add_argument("--json", action="store_true", help="print one JSON object")
    command.add_argument("--status-file", type=Path, help="keep progress in this file")
    command.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)
    # Every Pairveil command takes --dataset; a release already names its own.
    command.add_argument("--dataset", help=argparse.SUPPRESS)
    command.set_defaults(command=module, loads_model=name not in LOAD_NO_MODEL)


def escape_unprintable_output() -> None:
    """Otherwise a name that the terminal's encoding lacks ends a command in a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def main(argv: Sequence[str] | None = None) -> int:
    escape_unprintable_output()
    args = build_parser().parse_args(argv)
    if args.supervised:
        threading.Thread(target=_end_with_supervisor, daemon=True).start()
    try:
        if args.loads_model:
            require_supported_versions()
        # What a user's own class prints must not end up in the JSON.
        with (
            Progress(args.status_file) as progress,
            redirect_stdout(sys.stderr),
            memory_advice("Take a smaller model, or a device with more memory."),
        ):
            result = args.command.run(args, progress)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ML_PACKAGES | RARER_PACKAGES:
            raise
        return _fail(NO_ML_EXTRA, args)
    except (ModelingError, OSError) as error:
        return _fail(str(error) if args.supervised else with_flag(error), args)
    except KeyboardInterrupt:
        return _fail("Interrupted.", args)
    print(json.dumps(result) if args.json else args.command.describe(result))
    return 1 if result.get("refused") else 0


def _end_with_supervisor() -> None:
    """A job holds standard input open. It closes however the job's worker dies, even by kill -9."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _fail(message: str, args: argparse.Namespace) -> int:
    print(f"Error: {message}", file=sys.stderr)
    if args.json:
        print(json.dumps({"error": message}))
    return 1
