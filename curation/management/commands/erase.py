import argparse
import hashlib
import sys
from pathlib import Path

from django.core.management import CommandError, CommandParser
from django.template.defaultfilters import pluralize

from curation.datasets import open_dataset
from curation.erasure import lists, services, targets
from curation.erasure.selection import Preview, plan
from curation.erasure.targets import Kind, Target
from pairveil.core import command
from pairveil.core.errors import UserError


class Command(command.Command):
    help = "Erase records for good: by source id, author, image or list."

    def add_options(self, parser: CommandParser) -> None:
        parser.add_argument(
            "ids", nargs="*", metavar="SOURCE_ID", help="a source id, or a post's id or link"
        )
        parser.add_argument(
            "--author",
            nargs="*",
            action="extend",
            metavar="NAME",
            help="all records by these authors; with no name, by the authors of the SOURCE_IDs",
        )
        parser.add_argument(
            "--image",
            nargs="*",
            action="extend",
            metavar="IMAGE",
            help="these images (a SHA-256, file or source id) and all records that have them; "
            "with no value, the images of the SOURCE_IDs",
        )
        parser.add_argument(
            "--list",
            action="append",
            default=[],
            type=Path,
            metavar="FILE",
            help="one source id a line, or a CSV with a source_id, author or image column",
        )
        parser.add_argument(
            "--column",
            default="",
            metavar="[ROLE=]NAME",
            help="read only this column of the list; ROLE is source_id, author or image",
        )
        parser.add_argument("--source", default="", help="look for source ids only in this source")
        parser.add_argument("--dry-run", action="store_true", help="only say what would go")
        parser.add_argument(
            "--finish", action="store_true", help="only complete the erasures that are still owed"
        )
        parser.add_argument("--yes", "-y", action="store_true", help="do not ask first")

    def run(self, options: argparse.Namespace) -> command.Result:
        wanted = _targets(options)
        dataset = open_dataset(options.dataset)
        selection, preview = plan(dataset, wanted)
        result = preview._asdict() | {"erased": 0}
        if not options.dry_run:
            if preview.records and not options.yes:
                _ask(preview)
            if preview.records:
                self.progress.stage("Erasing")
            result["erased"] = services.erase(dataset, selection, by=None).erased
        owed = services.notice(dataset)
        return result | {"complete": not owed, "owed": owed, "dry_run": options.dry_run}

    def fell_short(self, result: command.Result) -> bool:
        return bool(result["refused"]) or not (result["complete"] or result["dry_run"])

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        count = result["records" if options.dry_run else "erased"]
        verb = "Would erase" if options.dry_run else "Erased"
        lines = [f"{verb} {_amounts(count, result['images'])}."]
        if shared := result["shared_images"]:
            lines.append(f"Images kept for other records: {shared:,}. --image erases those too.")
        if copies := result["near_duplicates"]:
            lines += ["Near-duplicates are kept; erase them with --image:"]
            lines += [f"  {each}" for each in copies]
        if result["already_erased"]:
            lines.append(f"Erased before: {result['already_erased']:,}.")
        lines += [f"{each['where']}: {each['reason']}" for each in result["refused"]]
        if result["owed"]:
            lines.append(f"{result['owed']} `pairveil erase --finish` tries now.")
        elif options.finish:
            return "No erasure is owed."
        return "\n".join(lines)


def _targets(options: argparse.Namespace) -> list[Target]:
    if options.column and not options.list:
        raise CommandError("--column needs a --list.", returncode=2)
    # A bare --author or --image says what the ids and the lists' lines stand for.
    bare = {Kind.AUTHOR_OF: options.author == [], Kind.IMAGE: options.image == []}
    kinds = [kind for kind, given in bare.items() if given] or [Kind.RECORD]
    wanted = targets.typed(Kind.AUTHOR, options.author or [])
    wanted += targets.typed(Kind.IMAGE, options.image or [], options.source)
    for kind in kinds:
        wanted += targets.typed(kind, options.ids, options.source)
        for path in options.list:
            with path.open("rb") as file:
                wanted += lists.read_list(file, path.name, options.source, kind, options.column)
    if wanted and options.finish:
        raise CommandError("--finish takes nothing to erase.", returncode=2)
    if not wanted and not options.finish:
        raise CommandError(
            "Say what to erase: a SOURCE_ID, --author, --image or --list.", returncode=2
        )
    return [_hashed_if_file(each) if each.kind == Kind.IMAGE else each for each in wanted]


def _hashed_if_file(target: Target) -> Target:
    try:
        with Path(target.value).open("rb") as file:
            return target._replace(value=hashlib.file_digest(file, "sha256").hexdigest())
    except (OSError, ValueError):
        return target


def _amounts(records: int, images: int) -> str:
    return f"{records:,} record{pluralize(records)} and {images:,} image{pluralize(images)}"


def _ask(preview: Preview) -> None:
    sources = ", ".join(f"{name}: {count:,}" for name, count in preview.by_source.items())
    question = f"Erase {_amounts(preview.records, preview.images)} ({sources}) for good? [y/N] "
    print(question, end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise UserError("Nothing was erased. Answer y, or pass --yes.")
