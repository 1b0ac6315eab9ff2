import argparse
from pathlib import Path

from django.core.management import CommandParser

from annotations.schemes import changing, sources, versions
from annotations.schemes.api import SchemeVersionSerializer
from annotations.schemes.planning import touches_in_words
from curation.datasets import open_dataset
from modeling.schema.scheme import PRESETS, Scheme
from modeling.text import decode
from pairveil.core import command
from pairveil.core.api import MAX_BODY_BYTES
from pairveil.core.errors import UserError


class Command(command.Command):
    help = "Show or change what the dataset labels, and its guidelines."

    def add_options(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        change = self.add_action(actions, "set", "Make a file or a preset the scheme.")
        change.add_argument("file", help=f"a TOML file, or a preset: {', '.join(PRESETS)}")
        change.add_argument(
            "--rename",
            metavar="OLD=NEW",
            type=_rename,
            action="append",
            default=[],
            help="carry labels over: job=occupation, or for a class job.medic=nurse (repeatable)",
        )
        change.add_argument("--dry-run", action="store_true", help="only show what it would touch")
        change.add_argument(
            "--yes",
            "-y",
            action="store_true",
            help="go on though it merges labels or sends them back",
        )
        show = self.add_action(actions, "show", "Print the scheme, as TOML.")
        show.add_argument("--at", metavar="N", type=command.positive, help="an earlier version")
        self.add_action(actions, "versions", "List who changed the scheme, when and how.")

    def run(self, options: argparse.Namespace) -> command.Result:
        if options.action == "set":
            return _set(options)
        dataset = open_dataset(options.dataset)
        if options.action == "versions":
            found = versions.every_version(dataset)
            return {"versions": SchemeVersionSerializer(found, many=True).data}
        number = options.at or dataset.scheme_version
        if number > dataset.scheme_version:
            raise UserError(f"The newest version is {dataset.scheme_version}.")
        return versions.described(dataset, number)

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        if options.action == "show":
            return Scheme({key: result[key] for key in sources.DESCRIPTION_KEYS}).to_toml()
        if options.action == "versions":
            return "\n".join(map(_version_in_words, result["versions"]))
        if not result["changes"]:
            return f"Nothing differs from version {result['version']}, so that stays."
        made = f"Version {result['version']} is in force."
        ending = made if result["changed"] else "This was a dry run: nothing was changed."
        return "\n".join([*result["changes"], *touches_in_words(result["touches"]), ending])


def _set(options: argparse.Namespace) -> command.Result:
    path, preset = Path(options.file), options.file.lower()
    chosen = None if preset in PRESETS and not path.is_file() else _read(path)
    renames = dict(options.rename)
    if len(renames) < len(set(options.rename)):
        raise UserError("One name is given two new ones.", flag="--rename")
    dataset = open_dataset(options.dataset)
    chosen = chosen or sources.from_preset(preset, dataset.scheme)
    return changing.set_scheme(
        dataset,
        chosen.scheme,
        renames=renames,
        income_scale=chosen.income_scale,
        confirmed=options.yes,
        dry_run=options.dry_run,
    )


def _read(path: Path) -> sources.Chosen:
    if not path.exists():
        raise UserError(f"{path} is neither a file nor a preset ({', '.join(PRESETS)}).")
    with path.open("rb") as file:
        content = file.read(MAX_BODY_BYTES + 1)
    if len(content) > MAX_BODY_BYTES:
        raise UserError(f"{path} is over {MAX_BODY_BYTES:,} bytes.")
    try:
        return sources.from_toml(decode(content))
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _rename(text: str) -> tuple[str, str]:
    old, _, new = (part.strip() for part in text.partition("="))
    if not old or not new:
        raise argparse.ArgumentTypeError(f"write {text!r} as OLD=NEW")
    return old, new


def _version_in_words(version: command.Result) -> str:
    by = f", by {version['user']}" if version["user"] else ""
    title = f"Version {version['version']}, {version['at'][:10]}{by}"
    return "\n  ".join([title, *version["changes"]])
