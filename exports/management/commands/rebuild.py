import argparse
from pathlib import Path

from django.core.management import CommandParser

from curation.datasets import open_dataset
from exports.releases import folders, rebuilding
from pairveil.core import command

MOST_SHOWN = 30


class Command(command.Command):
    help = "Join a public release to the records that you hold, and list what is missing."

    def add_options(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path, help="a public release")
        parser.add_argument("--out", metavar="DIR", type=Path, help="a new or empty folder")
        parser.add_argument("--no-images", dest="images", action="store_false")

    def run(self, options: argparse.Namespace) -> command.Result:
        dataset, report = open_dataset(options.dataset), self.progress.report
        if options.out:
            folders.check_destination(options.out)
        public = rebuilding.open_public(options.folder, report)
        found, missing = rebuilding.join(dataset, public)
        release = rebuilding.rebuild(dataset, public, options.images, report) if found else None
        if release and options.out:
            folders.copy_and_log(release, options.out, report)
        return {
            "found": len(found),
            "missing": [each._asdict() for each in missing],
            "release": release.name if release else None,
            "out": str(options.out.absolute()) if release and options.out else None,
        }

    def fell_short(self, result: command.Result) -> bool:
        return not result["found"]

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        missing = result["missing"]
        lines = [f"Records found: {result['found']:,}. Missing: {len(missing):,}."]
        lines += (
            "  {source!r}, image {image_sha256:.16}…, {question!r}: {reason}".format(**each)
            for each in missing[:MOST_SHOWN]
        )
        if len(missing) > MOST_SHOWN:
            lines.append(f"  and {len(missing) - MOST_SHOWN:,} more, which --json lists.")
        if not result["release"]:
            lines.append("Import the original images and their records first, then rebuild.")
        elif result["out"]:
            lines.append(
                f"Kept as the release {result['release']}, and written to {result['out']}."
            )
        else:
            lines.append(
                f"Kept as the release {result['release']}. For a copy, run "
                f"`pairveil export {result['release']} --out DIR`."
            )
        return "\n".join(lines)
