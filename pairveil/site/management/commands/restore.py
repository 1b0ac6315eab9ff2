import argparse
from pathlib import Path

from django.core.management import CommandParser

from pairveil.core import command
from pairveil.core.storage import describe_missing
from pairveil.site.operations.restore import restore_backup


class Command(command.Command):
    help = "Load a backup into an empty site, on SQLite or PostgreSQL."
    needs_database = False

    def add_options(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, options: argparse.Namespace) -> command.Result:
        return restore_backup(options.file, self.progress.report)

    def fell_short(self, result: command.Result) -> bool:
        return bool(result["missing"])

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        lines = [
            f"Restored {result['rows']['curation.record']:,} records and {result['files']:,} "
            f"files, as of {result['created_at'][:10]}.\nRepeat the erasures made since then, "
            "and restart any server or worker that is running."
        ]
        if result["missing"]:
            lines.append(
                f"The backup was not whole. {describe_missing(result['missing'])} Copy them from "
                "another backup, or erase those records and delete those releases and runs."
            )
        return "\n".join(lines)
