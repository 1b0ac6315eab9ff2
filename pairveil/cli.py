"""The `pairveil` command."""

import gc
import os
import sys
from collections.abc import Sequence

from modeling import cli as modeling_cli
from modeling.errors import ModelingError
from pairveil import __version__
from pairveil.core.errors import UserError

OUR_APPS = ("pairveil", "curation", "annotations", "audits", "exports")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _command_first(list(sys.argv[1:] if argv is None else argv))
    name = arguments[0] if arguments else ""
    if name in modeling_cli.GROUPS or name in modeling_cli.COMMANDS:
        return modeling_cli.main(arguments)
    modeling_cli.escape_unprintable_output()
    if name in ("--version", "version"):
        print(__version__)
        return 0
    try:
        return _run_with_django(name, arguments)
    except (UserError, ModelingError) as error:
        print(f"Error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("Interrupted. What was finished is kept.", file=sys.stderr)
    return 1


def _command_first(arguments: list[str]) -> list[str]:
    """Let --json and --dataset stand before the command's name too."""
    start = 0
    while start < len(arguments) and arguments[start].partition("=")[0] in ("--json", "--dataset"):
        start += 2 if arguments[start] == "--dataset" else 1
    return arguments[start:] + arguments[:start]


def _run_with_django(name: str, arguments: list[str]) -> int:
    import django
    from django.core import management
    from django.db import OperationalError

    # Imports and exports make many objects and few cycles, and the default scans every 700.
    gc.set_threshold(20_000)
    os.environ["DJANGO_SETTINGS_MODULE"] = "pairveil.settings"
    django.setup()
    if name in ("", "-h", "--help", "help") and len(arguments) < 2:
        print(_overview(), file=sys.stdout if name else sys.stderr)
        return 0 if name else 2
    if name != "help" and name not in management.get_commands():
        print(f"Error: there is no command {name!r}.\n\n{_overview()}", file=sys.stderr)
        return 2
    try:
        management.execute_from_command_line(["pairveil", *arguments])
    except OperationalError as error:
        raise UserError(f"The database cannot be used: {error}") from None
    return 0


def _overview() -> str:
    from django.core.management import get_commands, load_command_class

    summaries = modeling_cli.summaries()
    summaries["migrate"] = "Bring the database up to date (SQLite does so by itself)."
    for name, app in get_commands().items():
        if app.partition(".")[0] in OUR_APPS:
            summaries[name] = load_command_class(app, name).help
    lines = [f"  {name:<10} {summary}" for name, summary in sorted(summaries.items())]
    return "\n".join(["Usage: pairveil COMMAND [--dataset NAME] [--json] [--help]", "", *lines])
