import argparse
from pathlib import Path

from django.core.management import CommandParser

from curation.datasets import check_name, open_dataset
from curation.importing.gathering import FORMAT_NAMES
from curation.importing.services import Options, import_files
from curation.models import Dataset
from curation.sources.formats import FORMATS
from curation.sources.roles import ROLES
from modeling.tables import field_name
from pairveil.core import command

PLACES_SHOWN = 20


class Command(command.Command):
    help = "Import records from files, folders and zips. A mended file mends its records."

    def add_options(self, parser: CommandParser) -> None:
        known_by = "; ".join(f"{each.name}: {each.needs}" for each in FORMATS.values())
        parser.epilog = f"A file's format is detected from its fields. {known_by}."
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH", help="a file, a folder or a zip")
        add(
            "--images",
            type=Path,
            action="append",
            default=[],
            metavar="DIR",
            help="a folder or zip to look for the images in; may be repeated",
        )
        add(
            "--format",
            type=_format_name,
            choices=FORMAT_NAMES,
            metavar="F",
            help=f"one of {', '.join(FORMAT_NAMES)} (default: detect it)",
        )
        add(
            "--column",
            type=_column,
            action="append",
            default=[],
            metavar="ROLE=NAME",
            help=f"what a column is: {', '.join(ROLES)} or an attribute; may be repeated",
        )
        add("--encoding", default="", metavar="NAME", help="of text that is not in Unicode")
        add("--source", default="", metavar="NAME", help="the source's name, instead of the file's")
        add("--reviewed", action="store_true", help="take labels as inherited, not as proposals")
        add("--dry-run", action="store_true", help="report what would happen, and write nothing")
        add("--sample", type=command.positive, metavar="N", help="take only N rows, at random")
        add("--seed", type=int, default=0, metavar="S", help="which sample (default: 0)")
        add("--basis", default="", metavar="TEXT", help="the approval under which a dump is used")
        add(
            "--subreddit",
            action="append",
            default=[],
            metavar="NAME",
            help="take only this subreddit's posts from a dump; may be repeated",
        )

    def run(self, options: argparse.Namespace) -> command.Result:
        chosen = Options(
            format=options.format or "",
            source=options.source.strip(),
            reviewed=options.reviewed,
            dry_run=options.dry_run,
            sample=options.sample,
            seed=options.seed,
            basis=options.basis,
            subreddits=options.subreddit,
            columns=dict(options.column),
            encoding=options.encoding.strip(),
        )
        dataset = _dataset(options.dataset, options.dry_run)
        outcome = import_files(
            dataset, options.paths, chosen, images=options.images, report=self.progress.report
        )
        return {"dry_run": options.dry_run, **outcome.as_dict()}

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        lines = [
            *_listed("Refused", result["refused"]),
            *_listed("Not used", result["unused"]),
            *_listed("Notes", result["notes"]),
            *(
                f"{name} is the source {source} under another name, so its rows went there. "
                "To keep them apart, give --source."
                for name, source in result["known_as"].items()
            ),
            *_listed("Kept as inherited, although they break a rule", result["breaks"]),
            *(f"Skipped, {reason}: {count:,}" for reason, count in result["skipped"].items()),
            *(
                f"{name} has new records, so it is no longer marked as already public. "
                "If they are public too, mark it again with `pairveil source public`."
                for name in result["no_longer_public"]
            ),
        ]
        if result["erased"]:
            lines.append(f"Left out, as they were erased earlier: {result['erased']:,}")
        if erased_now := result["erased_now"]:
            lines.append(f"Erased now, as their rows name an erased author or post: {erased_now:,}")
        if result["renamed"]:
            lines.append(f"Already here under another name: {result['renamed']:,}")
        if result["differing"]:
            lines.append(f"Kept, though the file differs: {result['differing']:,}")
        lines.append(
            f"{result['created']:,} {'would be ' if options.dry_run else ''}created, "
            f"{result['updated']:,} updated, {result['unchanged']:,} unchanged, "
            f"{len(result['refused']):,} refused."
        )
        return "\n".join([*lines, *(["Nothing was written."] if options.dry_run else [])])


def _dataset(name: str, dry_run: bool) -> Dataset:
    if not dry_run:
        return open_dataset(name)
    # An id that no dataset has stands in for one that a dry run must not make.
    found = Dataset.objects.filter(name=check_name(name, "a dataset")).first()
    return found or Dataset(pk=0, name=name)


def _column(written: str) -> tuple[str, str]:
    """The column's name and its role."""
    role, _, name = map(str.strip, written.partition("="))
    if not role or not name:
        raise argparse.ArgumentTypeError("write ROLE=NAME, such as caption=prompt")
    role = role.lower()
    return name, {"answer": "answers", "privacy": "private"}.get(role, role)


def _format_name(written: str) -> str:
    """`ST-VQA` is `stvqa`."""
    return next((name for name in FORMAT_NAMES if field_name(name) == field_name(written)), written)


def _listed(heading: str, places: list[dict[str, str]]) -> list[str]:
    if not places:
        return []
    lines = [
        f"{heading}:",
        *("  {where}: {reason}".format(**each) for each in places[:PLACES_SHOWN]),
    ]
    if len(places) > PLACES_SHOWN:
        lines.append(f"  and {len(places) - PLACES_SHOWN:,} more; --json lists them all.")
    return lines
