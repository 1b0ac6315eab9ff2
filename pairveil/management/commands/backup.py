import argparse
from pathlib import Path

from django.core.management import CommandParser

from pairveil import command
from pairveil.operations.backup import write_backup


class Command(command.Command):
    help = "Copy the whole site (database, files and keys) into one file."

    def add_options(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, options: argparse.Namespace) -> command.Result:
        return {"file": str(options.file), **write_backup(options.file, self.progress.report)}

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        return (
            f"Wrote {result['file']}: {result['rows']['curation.record']:,} records and "
            f"{result['files']:,} files.\nIt holds personal data and the site's keys, unencrypted."
        )
