import argparse
import sys
from dataclasses import asdict

from django.core.management import CommandParser
from django.template.defaultfilters import pluralize

from annotations.recall import reopening
from annotations.recall.api import selection
from curation.datasets import open_dataset
from pairveil.core import command
from pairveil.core.errors import UserError

FILTERS = {
    "reviewer": ("NAME", "only this person's work"),
    "since": ("DATE", "only work from this day on"),
    "until": ("DATE", "only work up to this day, which is included"),
    "guidelines": ("VERSION", "only work under this version of the guidelines"),
    "source": ("NAME", "only this source's records"),
}


class Command(command.Command):
    help = "Send reviewed records back for a new review. Their labels stay in the history."

    def add_options(self, parser: CommandParser) -> None:
        for name, (metavar, summary) in FILTERS.items():
            parser.add_argument(f"--{name}", metavar=metavar, help=summary)
        parser.add_argument("--reason", default="", help="for the author and the next reviewer")
        parser.add_argument(
            "--to-anyone", action="store_true", help="the same person may review them again"
        )
        parser.add_argument("--dry-run", action="store_true", help="only count")
        parser.add_argument("--yes", "-y", action="store_true", help="do not ask first")

    def run(self, options: argparse.Namespace) -> command.Result:
        dataset = open_dataset(options.dataset)
        given = {x: value for x in FILTERS if (value := getattr(options, x)) is not None}
        chosen = selection(given, dataset)
        preview = reopening.preview(dataset, chosen)
        result = asdict(preview) | {"reopened": 0, "for_others": 0, "dry_run": options.dry_run}
        if options.dry_run or not preview.records:
            return result
        if not options.yes:
            print(f"Recall {_amounts(result)}? [y/N] ", end="", file=sys.stderr, flush=True)
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise UserError("Nothing was recalled. Answer y, or pass --yes.")
        return result | reopening.recall(
            dataset,
            chosen,
            by=None,
            reason=options.reason.strip(),
            to_anyone=options.to_anyone,
            expected=None if options.yes else preview.records,
        )

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        words = (
            f"Would recall {_amounts(result)}." if options.dry_run else reopening.in_words(result)
        )
        left = result["stay_excluded"]
        return f"{words} Excluded records that stay out: {left:,}." if left else words


def _amounts(result: command.Result) -> str:
    records, labels, undone = result["records"], result["labels"], result["exclusions"]
    words = f"{records:,} record{pluralize(records)} with {labels:,} label{pluralize(labels)}"
    return f"{words} and {undone:,} exclusion{pluralize(undone)}" if undone else words
