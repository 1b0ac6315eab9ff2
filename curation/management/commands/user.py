import argparse
import sys

from django.core.management import CommandParser

from curation.datasets import open_dataset
from curation.models import Dataset, Role
from curation.people import services
from pairveil.core import command
from pairveil.core.accounts.tokens import issue_token
from pairveil.core.errors import UserError


class Command(command.Command):
    help = "Add, list and remove people, and make password links."

    def add_options(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = self.add_action(actions, "add", "Add a person, or change their role.")
        add.add_argument("name")
        add.add_argument("--role", choices=Role.values, required=True)
        add.add_argument("--yes", action="store_true", help="add an existing account unasked")
        self.add_action(actions, "list", "List the dataset's people.")
        for action, summary in {
            "link": "Make a one-time link that sets a new password. Earlier ones end.",
            "remove": "Take a person off the dataset. Their work stays.",
            "deactivate": "End a person's access to every dataset.",
            "activate": "Undo a deactivation, and make a password link.",
        }.items():
            self.add_action(actions, action, summary).add_argument("name")

    def run(self, options: argparse.Namespace) -> command.Result:
        dataset = open_dataset(options.dataset)
        if options.action == "list":
            return {
                "people": [
                    {"name": each.user.username, "role": each.role, "active": each.user.is_active}
                    for each in services.members(dataset)
                ]
            }
        if options.action == "add":
            self._ask_if_existing(dataset, options)
            user, created = services.add_person(dataset, options.name, options.role, by=None)
        else:
            user = services.find_user(options.name)
        result: command.Result = {"name": user.username, "dataset": dataset.name}
        if options.action == "remove":
            services.remove_person(dataset, user, by=None)
        if options.action in ("activate", "deactivate"):
            services.set_active(dataset, user, options.action == "activate", by=None)
        if options.action in ("add", "link", "activate"):
            result["link"] = services.new_password_link(dataset, user, by=None)
        if options.action == "add":
            token = issue_token(user, "pairveil user add")
            result |= {"role": options.role, "token": token, "created": created}
        return result

    def _ask_if_existing(self, dataset: Dataset, options: argparse.Namespace) -> None:
        """A script cannot answer, so it gets the warning alone."""
        try:
            services.require_unused_elsewhere(dataset, options.name)
        except services.ExistingAccount as warning:
            self.stderr.write(str(warning))
            if sys.stdin.isatty() and not options.yes:
                self.stderr.write("Is this the person you mean? [y/N] ", ending="")
                if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                    raise UserError("Nobody was added. Choose another name.") from None

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        if options.action == "list":
            lines = [
                f"{each['name']:<24} {each['role']}{'' if each['active'] else ' (deactivated)'}"
                for each in result["people"]
            ]
            return "\n".join(lines) or "Nobody yet. Run `pairveil user add NAME --role admin`."
        if "link" not in result:
            return f"{result['name']} is {options.action}d."
        lines = [f"Link that sets {result['name']}'s password, once:", f"  {result['link']}"]
        if "token" in result:
            lines.insert(0, f"{result['name']} is now {result['role']} of {result['dataset']}.")
            lines += ["API token (not shown again):", f"  {result['token']}"]
        return "\n".join(lines)
