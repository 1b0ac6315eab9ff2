import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from curation.datasets import open_dataset
from curation.models import Dataset
from exports.models import Release
from exports.releases import folders, services, store
from exports.releases.options import INTERNAL, PROFILES, PUBLIC, Options
from exports.releases.writing.tables import attribute_names
from modeling.release import SIDES
from pairveil.core import command
from pairveil.core.errors import UserError


class Command(command.Command):
    help = "Freeze the reviewed records as a release, and write it to a folder."

    def add_options(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("name", help="a new name, or that of a release to copy as it was frozen")
        add("--out", metavar="DIR", type=Path, help="a new or empty folder")
        add("--profile", choices=PROFILES, help="(default: internal)")
        add("--public-of", metavar="RELEASE", help="make the public version of an internal one")
        add("--no-images", dest="images", action="store_false", default=None)
        add(
            "--include-ids",
            action="store_true",
            default=None,
            help="put source and post ids, which identify people, in a public release",
        )
        add = parser.add_argument_group("splits").add_argument
        add("--seeds", metavar="N", nargs="+", type=int, help="(default: 0 1 2)")
        add("--validation", metavar="SHARE", type=float, help="(default: 0.2)")
        add("--test", metavar="SHARE", type=float, help="(default: no test side)")
        add("--keep-sides-of", metavar="RELEASE", help="leave its records on their sides")
        add = parser.add_argument_group("filters").add_argument
        add("--sources", metavar="NAME", nargs="+")
        add("--attributes", nargs="+", metavar="NAME")
        add("--min-certainty", type=int, choices=range(1, 6))
        add("--no-inherited", dest="inherited", action="store_false", default=None)
        add = parser.add_argument_group("for croissant.json").add_argument
        add("--creator", metavar="NAME", help="the lab or person that publishes it")
        add("--url", help="its web page")

    def run(self, options: argparse.Namespace) -> command.Result:
        dataset = open_dataset(options.dataset)
        values = {each.name: getattr(options, each.name) for each in fields(Options)}
        given = {key: value for key, value in values.items() if value is not None}
        if options.out:
            folders.check_destination(options.out)
        name = options.name
        named = dataset.releases.finished(name)
        if given.get("profile") == PUBLIC and named and named.profile == INTERNAL:
            given["public_of"] = name
            name = services.public_name(named, given.get("include_ids", False))
        frozen = _frozen(dataset, name, given)
        release = frozen or services.export_now(
            dataset, name, Options.from_json(given), report=self.progress.report
        )
        if options.out:
            folders.copy_and_log(release, options.out, self.progress.report)
        shown = ("name", "profile", "options", "created_at", "counts", "seeds", "splits")
        return {
            **{key: release.summary[key] for key in shown},
            "out": str(options.out.absolute()) if options.out else None,
            "already_frozen": frozen is not None,
            "exposed_sources": services.exposed_sources(release),
        }

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        lines = [
            "Release {name} ({profile}): {records:,} records, {targets:,} targets, "
            "{eligible:,} eligible.".format(**result, **result["counts"])
        ]
        for name, sides in result["splits"].items():
            sizes = (f"{sides[side]['records']:,} {side}" for side in SIDES if side in sides)
            lines.append(f"  {name}: {', '.join(sizes)}")
        if not result["options"]["images"]:
            lines.append("It has no images.")
        if result["already_frozen"]:
            lines.append(
                f"It was already frozen on {result['created_at'][:10]}, and holds no later work. "
                "For the data as it is now, use a new name."
            )
        if exposed := result["exposed_sources"]:
            lines.append(
                "Do not publish it: it may hold exact locations from sources that are not marked "
                f"as already public ({', '.join(exposed)}). Make a new public release."
            )
        if result["out"]:
            lines.append(f"Written to {result['out']}. An erasure cannot reach this copy.")
        else:
            lines.append("The site keeps it. Add --out DIR for a copy.")
        return "\n".join(lines)


def _frozen(dataset: Dataset, name: str, given: dict[str, Any]) -> Release | None:
    """The release of that name, if there is one and no option asks for something else."""
    release = dataset.releases.finished(name)
    if release is None:
        return None
    chosen = Options.from_json(release.options).as_json()
    asked = Options.from_json(chosen | given).checked(attribute_names(release.summary)).as_json()
    if other := [key.replace("_", " ") for key in given if asked[key] != chosen[key]]:
        raise UserError(
            f"The release {name} is already frozen, with another choice of {', '.join(other)}. "
            "Choose a new name."
        )
    store.scrub(release)
    return release
