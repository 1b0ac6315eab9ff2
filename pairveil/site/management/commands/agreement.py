import argparse

from annotations.independent.measuring import agreement
from audits.formats import aligned
from curation.datasets import open_dataset
from exports.releases.writing import tables
from pairveil.core import command


class Command(command.Command):
    help = "Measure how far independent reviews agree."

    def run(self, options: argparse.Namespace) -> command.Result:
        return agreement(open_dataset(options.dataset))

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        if not result["records"]:
            return "No record has two independent reviews yet. An admin asks for them in Agreement."
        table = tables.agreement(result, result["attributes"])
        groups = {
            "Person": [(row["name"], row) for row in result["people"]],
            "Pair": [(" and ".join(row["people"]), row) for row in result["pairs"]],
        }
        blocks = [aligned([table.header, *table.rows]), table.note]
        for title, rows in groups.items():
            cells = ([name, f"{row['records']:,}", tables.share_agreed(row)] for name, row in rows)
            blocks.append(aligned([[title, "Records", "Agreed in every attribute"], *cells]))
        return "\n\n".join(blocks)
