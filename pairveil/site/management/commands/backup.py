import argparse
from pathlib import Path

from django.core.management import CommandParser

from pairveil.core import command
from pairveil.core.storage import describe_missing
from pairveil.site.operations.backup import write_backup


class Command(command.Command):
    help = "Copy the whole site (database, files and keys) into one file."

    def add_options(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--allow-missing", action="store_true", help="write it even if stored files are lost"
        )

    def run(self, options: argparse.Namespace) -> command.Result:
        manifest = write_backup(
            options.file, self.progress.report, allow_missing=options.allow_missing
        )
        return {"file": str(options.file), **manifest}

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        lines = [
            f"Wrote {result['file']}: {result['rows']['curation.record']:,} records and "
            f"{result['files']:,} files.",
            "It holds personal data and the site's keys, unencrypted.",
        ]
        if result["missing"]:
            lines.append(f"It is not whole. {describe_missing(result['missing'])}")
        return "\n".join(lines)
