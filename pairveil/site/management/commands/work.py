import argparse

from django.core.management import CommandParser

from audits.formats import aligned
from curation.datasets import open_dataset
from pairveil.core import command
from pairveil.core.days import day_option
from pairveil.site.ledger import counting


class Command(command.Command):
    help = "Count each person's work and active time, to pay from."

    def add_options(self, parser: CommandParser) -> None:
        for flag, which in (("--since", "first"), ("--until", "last")):
            parser.add_argument(
                flag, type=day_option, metavar="DATE", help=f"the {which} day that counts"
            )
        parser.add_argument("--csv", action="store_true", help="a line for each person and day")

    def run(self, options: argparse.Namespace) -> command.Result:
        return counting.ledger(open_dataset(options.dataset), options.since, options.until)

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        if options.csv:
            return counting.as_csv(result)
        rows = [*result["people"].items(), ("Total", result["total"])]
        lines = ([name, *counting.cells(counts)] for name, counts in rows)
        return (
            f"Work from {result['since'] or 'the start'} to {result['until'] or 'now'}. "
            f"Days are in {result['time_zone']}.\n"
            + aligned([["Person", *counting.headings(result)], *lines])
        )
