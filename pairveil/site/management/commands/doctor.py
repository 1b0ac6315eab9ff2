import argparse

from pairveil.core import command
from pairveil.site.operations.doctor import examine


class Command(command.Command):
    help = "Check the database, broker, workers, storage, LLM endpoint and settings."
    needs_database = False

    def run(self, options: argparse.Namespace) -> command.Result:
        findings = examine()
        return {
            "ok": all(finding.status != "problem" for finding in findings),
            "checks": [finding._asdict() for finding in findings],
        }

    def fell_short(self, result: command.Result) -> bool:
        return not result["ok"]

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        return "\n".join(
            "{status:<8} {name:<12} {message}".format(**each) for each in result["checks"]
        )
