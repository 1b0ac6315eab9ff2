import argparse
import sys

from django.core.management import CommandParser

from audits import formats, lifecycle, planning
from audits.progress import progress
from audits.report import audit_report
from curation.datasets import open_dataset
from curation.models import Dataset
from modeling.schema.labels import heading
from modeling.schema.scheme import PAPER
from pairveil.core import command
from pairveil.core.errors import UserError

CHANGES = {
    "allow-own-labels": "Let people audit labels that they wrote. The report says so.",
    "close": "Stop handing out seats.",
    "reopen": "Undo a close.",
    "delete": "Delete an audit that has no verdicts yet.",
}


def attribute_size(text: str) -> tuple[str, int | str]:
    """The attribute is blank for a bare `auto`, which stands for each of them."""
    attribute, _, size = text.lower().rpartition("=")
    if not (size in planning.WORDS or size.isdecimal()) or not (attribute or size == planning.AUTO):
        raise argparse.ArgumentTypeError(f"{text!r} is not like ATTRIBUTE=700 or ATTRIBUTE=all.")
    return attribute, size if size in planning.WORDS else int(size)


def percentage(text: str) -> float:
    """The sign is required, as 0.5 could mean a half or half a percent."""
    number = text.removesuffix("%")
    if number == text or not number.replace(".", "", 1).isdecimal() or not 0 < float(number) < 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage such as 2% or 0.5%")
    return float(number) / 100


def count(text: str) -> int:
    return 0 if text == "0" else command.positive(text)


class Command(command.Command):
    help = "Draw an audit's sample, and report on it."

    def add_options(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        self.create = self.add_action(
            actions, "create", "Freeze a sample for three people to judge."
        )
        _add_plan_options(self.create)
        report = self.add_action(actions, "report", "Show error rates and agreement.")
        report.add_argument("name")
        report.add_argument("--format", choices=formats.FORMATS, help="(default: plain text)")
        self.add_action(actions, "list", "List the dataset's audits.")
        for action, summary in CHANGES.items():
            self.add_action(actions, action, summary).add_argument("name")

    def run(self, options: argparse.Namespace) -> command.Result:
        dataset = open_dataset(options.dataset)
        if options.action == "create":
            return self._create(dataset, options)
        if options.action == "list":
            audits = dataset.audits.order_by("pk")
            return {"audits": [{"name": each.name, **progress(each)} for each in audits]}
        audit = lifecycle.find_audit(dataset, options.name)
        if options.action == "report":
            return audit_report(audit)
        if options.action == "delete":
            lifecycle.delete_audit(audit, by=None)
        elif options.action == "allow-own-labels":
            lifecycle.allow_own_labels(audit, by=None)
        else:
            lifecycle.set_closed(audit, options.action == "close", by=None)
        return {"name": audit.name, "closed": audit.closed, "own_labels": audit.own_labels}

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        if options.action == "create":
            return _describe_plan(result, options)
        if options.action == "report":
            write = formats.FORMATS[options.format].write if options.format else formats.as_text
            return write(result)
        if options.action == "list":
            columns = ("items", "open", "split", "settled")
            rows = [
                [row["name"], *(f"{row[key]:,}" for key in columns)] for row in result["audits"]
            ]
            table = formats.aligned([["Audit", *map(str.title, columns)], *rows])
            return table if rows else "No audits yet. Run `pairveil audit create NAME --paper`."
        done = {
            "allow-own-labels": "lets people audit their own labels",
            "close": "is closed",
            "reopen": "is open",
            "delete": "is deleted",
        }
        return f"{result['name']} {done[options.action]}."

    def _create(self, dataset: Dataset, options: argparse.Namespace) -> command.Result:
        sizes, empty = self._sizes(dataset, options), self._named(dataset, options, "empty")
        is_named = options.sample or options.empty or options.paper
        if (
            options.tolerate
            and is_named
            and not (options.target and planning.AUTO in {*sizes.values(), *empty.values()})
        ):
            self.create.error("--tolerate needs --target, alone or with a size of auto")
        plan = planning.plan_audit(
            dataset,
            sizes,
            empty=empty,
            tolerate=options.tolerate,
            seed=options.seed,
            target=options.target,
            own_labels=options.own_labels,
        )
        if not options.dry_run:
            lifecycle.create_audit(options.name, plan)
        for warning in plan.warnings:
            print(f"Warning: {warning}", file=sys.stderr)
        return {"name": options.name, **plan.summary()}

    def _sizes(self, dataset: Dataset, options: argparse.Namespace) -> planning.Sizes:
        if options.paper:
            return planning.usual_sample(dataset.scheme)
        if options.sample or options.empty:
            return self._named(dataset, options, "sample")
        if not options.target:
            self.create.error("give --sample, --empty, --paper or --target")
        return planning.sizes_for_target(dataset, options.target, options.tolerate)

    def _named(self, dataset: Dataset, options: argparse.Namespace, flag: str) -> planning.Sizes:
        given = getattr(options, flag) or []
        sizes = dict(given)
        if len(sizes) < len(given):
            raise UserError(f"--{flag} names an attribute twice. Give each one size.")
        sizes = dict.fromkeys(dataset.scheme, sizes.pop("")) | sizes if "" in sizes else sizes
        for unknown in sizes.keys() - dataset.scheme.keys():
            self.create.error(f"{unknown!r} is not one of: {', '.join(dataset.scheme)}")
        return sizes


def _add_plan_options(parser: CommandParser) -> None:
    parser.add_argument("name")
    papers = planning.in_words(planning.usual_sample(PAPER))
    sizes = parser.add_mutually_exclusive_group()
    sizes.add_argument(
        "--sample",
        nargs="+",
        action="extend",
        type=attribute_size,
        metavar="ATTRIBUTE=N",
        help="a number, all or auto for each attribute to audit; auto alone means it for each",
    )
    sizes.add_argument(
        "--paper",
        action="store_true",
        help=f"{papers}, and {planning.USUAL_SIZE} of any other attribute",
    )
    parser.add_argument(
        "--empty",
        nargs="+",
        action="extend",
        type=attribute_size,
        metavar="ATTRIBUTE=N",
        help="the same for labels that were left empty, to measure how many were missed",
    )
    parser.add_argument(
        "--tolerate",
        type=count,
        default=0,
        metavar="N",
        help="with --target: sample enough to pass with N errors in each attribute (default: 0)",
    )
    parser.add_argument(
        "--target",
        type=percentage,
        metavar="X%",
        help="the error rate to stay under, at 95%% confidence; alone, it sets the sample sizes",
    )
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")
    parser.add_argument("--own-labels", action="store_true", help=CHANGES["allow-own-labels"])
    parser.add_argument("--dry-run", action="store_true", help="show the plan, and store nothing")


def _describe_plan(result: command.Result, options: argparse.Namespace) -> str:
    blocks = []
    for part, total in (("attributes", "annotations"), ("empty", "empty")):
        rows = [
            [heading(name), f"{row[total]:,}", f"{row['sampled']:,}"]
            for name, row in result.get(part, {}).items()
        ]
        if rows:
            blocks.append(formats.aligned([["Attribute", total.title(), "Sampled"], *rows]))
    table = "\n".join(blocks)
    if options.dry_run:
        return f"{result['name']} would have {result['items']:,} items.\n{table}"
    elsewhere = (
        "" if options.dataset == command.DEFAULT_DATASET else f" --dataset {options.dataset}"
    )
    return (
        f"{result['name']} has {result['items']:,} items.\n{table}\n"
        "Auditors find it under Audits in the browser. For its figures, run "
        f"`pairveil audit report {result['name']}{elsewhere}`."
    )
