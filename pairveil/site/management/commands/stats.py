import argparse

from curation.datasets import open_dataset
from pairveil.core import command
from pairveil.site.overview.counts import statistics

TOTALS = ("records", "images", "proposed", "reviewed", "excluded", "annotations")
AFTER_ATTRIBUTES = ("uncertain", "targets", "inherited", "awaiting_correction", "eligible")


class Command(command.Command):
    help = "Count a dataset's records and labels."

    def run(self, options: argparse.Namespace) -> command.Result:
        return statistics(open_dataset(options.dataset))

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        rows = [
            *((name, result[name]) for name in TOTALS),
            *((f"  {name}", count) for name, count in result["by_attribute"].items()),
            *((name.replace("_", " "), result[name]) for name in AFTER_ATTRIBUTES),
            *((f"unassessed {name}", n) for name, n in result.get("unassessed", {}).items()),
        ]
        width = max(20, *(len(name) for name, _ in rows))
        return "\n".join(f"{name:<{width}}{count:>10,}" for name, count in rows)
