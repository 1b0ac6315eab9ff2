import argparse
from itertools import chain
from pathlib import Path

from django.core.management import CommandParser

from annotations.own_models.adding import add_proposals, rows_of
from annotations.own_models.reading import model_name
from curation.datasets import open_dataset
from curation.sources.folders import DiskFolder, File
from pairveil.core import command
from pairveil.core.errors import UserError

BREAKS_LISTED = 10


class Command(command.Command):
    help = "Add your own model's proposals to records that exist."

    def add_options(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = self.add_action(actions, "add", self.help).add_argument
        add("files", nargs="+", type=Path, metavar="FILE", help="JSONL, or a table")
        add("--model", default="", metavar="NAME", help="for the rows that name no model")
        add("--source", default="", metavar="NAME", help="for the rows that name no source")

    def run(self, options: argparse.Namespace) -> command.Result:
        for path in options.files:
            if not path.is_file():
                raise UserError(f"{path} is not a file.")
        files = (File(DiskFolder(path.parent, path.name), path.name) for path in options.files)
        return add_proposals(
            open_dataset(options.dataset),
            chain.from_iterable(map(rows_of, files)),
            model=options.model and model_name(options.model),
            source=options.source,
            report=self.progress.report,
        )

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        listed = (*result["breaks"][:BREAKS_LISTED], *result["unused"], *result["refused"])
        lines = [f"{each['where']}: {each['reason']}" for each in listed]
        lines.append(
            f"Added {result['created']:,}, updated {result['updated']:,}, "
            f"unchanged {result['unchanged']:,}, refused {len(result['refused']):,}."
        )
        if marked := len(result["breaks"]):
            lines.append(f"{marked:,} break a rule. They are kept, and marked for the reviewer.")
        return "\n".join(lines)
