import argparse

from django.core.management import CommandParser

from curation.datasets import open_dataset
from curation.importing.serializers import SourceSerializer
from curation.importing.source_terms import change_terms, sources_of
from pairveil.core import command
from pairveil.core.errors import UserError


class Command(command.Command):
    help = "List the sources, and mark one as already public or as private."

    def add_options(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        self.add_action(actions, "list", "List the dataset's sources.")
        for action, summary in {
            "public": "Mark it as already public: a public release keeps its exact locations.",
            "private": "Take that mark off: a public release gives only the country.",
        }.items():
            self.add_action(actions, action, summary).add_argument("name")

    def run(self, options: argparse.Namespace) -> command.Result:
        sources = list(sources_of(open_dataset(options.dataset)))
        if options.action != "list":
            named = [each for each in sources if each.name.casefold() == options.name.casefold()]
            if not named:
                choices = ", ".join(each.name for each in sources) or "none yet"
                raise UserError(f"There is no source {options.name!r}. Sources: {choices}.")
            change_terms(named[0], {"is_public": options.action == "public"}, by=None)
            sources = named
        return {"sources": SourceSerializer(sources, many=True).data}

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        lines = [
            f"{each['name']}: {'already public' if each['is_public'] else 'private'}. "
            f"Records: {each['records']:,}."
            for each in result["sources"]
        ]
        return "\n".join(lines) or "There are no sources yet. Run `pairveil import`."
