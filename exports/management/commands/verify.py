import argparse
from pathlib import Path

from django.core.management import CommandParser

from exports.releases.verification import verify
from modeling.release import Release
from pairveil.core import command

MOST_SHOWN = 30


class Command(command.Command):
    help = "Check a release folder for changed, missing or extra files, and for leaks."
    needs_database = False

    def add_options(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path)

    def run(self, options: argparse.Namespace) -> command.Result:
        release = Release(options.folder)
        faults = verify(release, self.progress.report)
        return {
            "ok": not faults,
            "problems": [fault._asdict() for fault in faults],
            "files": len(release.manifest["files"]),
            "counts": release.manifest["counts"],
        }

    def fell_short(self, result: command.Result) -> bool:
        return not result["ok"]

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        if result["ok"]:
            erased = result["counts"].get("erased")
            return (
                f"{options.folder} is intact: {result['files']:,} files match the manifest, and "
                "nothing leaks between the sides."
                + (f" Records erased since it was frozen: {erased}." if erased else "")
            )
        problems = result["problems"]
        lines = ["  {kind:<8} {where}: {message}".format(**each) for each in problems[:MOST_SHOWN]]
        if len(problems) > MOST_SHOWN:
            lines.append(f"  and {len(problems) - MOST_SHOWN:,} more, which --json lists.")
        text = "\n".join([f"{options.folder} does not verify:", *lines])
        # A stray file's name need not be valid Unicode.
        return text.encode(errors="replace").decode()
