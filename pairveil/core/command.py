"""The base of every Pairveil command: --dataset, --json, exit statuses and no tracebacks."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.core.serializers.json import DjangoJSONEncoder
from django.db import OperationalError

from modeling.errors import ModelingError, with_flag
from modeling.progress import Progress
from pairveil.core import database
from pairveil.core.accounts.site_key import KEYS_DIFFER, keys_match_database
from pairveil.core.errors import Unavailable, UserError

DEFAULT_DATASET = "main"
Result = dict[str, Any]


class Command(BaseCommand):
    """Override `add_options`, `run` and `describe`. Report progress through `self.progress`."""

    needs_database = True
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }
    progress: Progress

    def add_options(self, parser: CommandParser) -> None:
        """Add the command's own arguments."""

    def run(self, options: argparse.Namespace) -> Result:
        """Do the work, and return what --json prints. Raise UserError for a user's mistake."""
        raise NotImplementedError

    def describe(self, result: Result, options: argparse.Namespace) -> str:
        """The result as a person reads it."""
        raise NotImplementedError

    def fell_short(self, result: Result) -> bool:
        """Whether to exit with status 1 after printing the result."""
        return bool(result.get("refused") or result.get("failed"))

    def add_action(self, actions: Any, name: str, summary: str) -> CommandParser:
        """A sub-command of `actions` that takes --dataset and --json after its name too."""
        parser: CommandParser = actions.add_parser(name, help=summary, description=summary)
        _add_common_options(parser, dataset=argparse.SUPPRESS, as_json=argparse.SUPPRESS)
        return parser

    def add_arguments(self, parser: CommandParser) -> None:
        parser.prog = f"pairveil {Path(parser.prog).name.split()[-1]}"
        _add_common_options(parser, dataset=DEFAULT_DATASET, as_json=False)
        self.add_options(parser)

    def handle(self, *args: Any, **values: Any) -> None:
        options = argparse.Namespace(**values)
        try:
            if self.needs_database:
                database.ensure_ready()
                if not keys_match_database():
                    self.stderr.write(f"Warning: {KEYS_DIFFER}")
            with Progress() as self.progress:
                result = self.run(options)
        except (UserError, Unavailable, ModelingError, OSError, OperationalError) as error:
            message = _explain(error)
            if options.json:
                self.stdout.write(json.dumps({"error": message}))
            raise CommandError(message) from error
        self.show(result, options)
        if self.fell_short(result):
            sys.exit(1)

    def show(self, result: Result, options: argparse.Namespace) -> None:
        if options.json:
            self.stdout.write(json.dumps(result, cls=DjangoJSONEncoder))
        else:
            self.stdout.write(self.describe(result, options))
        self.stdout.flush()


def positive(text: str) -> int:
    """An argparse type."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def _add_common_options(parser: CommandParser, dataset: object, as_json: object) -> None:
    parser.add_argument(
        "--dataset", metavar="NAME", default=dataset, help=f"(default: {DEFAULT_DATASET})"
    )
    parser.add_argument(
        "--json", action="store_true", default=as_json, help="print one JSON object"
    )


def _explain(error: Exception) -> str:
    if isinstance(error, OperationalError):
        return f"The database cannot be used: {error}".strip()
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return with_flag(error)
