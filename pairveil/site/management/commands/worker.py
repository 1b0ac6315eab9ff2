import argparse
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.db import connection

from modeling.gpus import nvidia_cards
from pairveil.core import command
from pairveil.core.errors import UserError
from pairveil.core.jobs.models import QUEUES
from pairveil.core.jobs.threads import sweeping

CONCURRENCY = 4


class Command(command.Command):
    help = "Run jobs under Celery. Needs REDIS_URL."

    def add_options(self, parser: CommandParser) -> None:
        parser.add_argument("--queues", "-Q", nargs="+", choices=QUEUES, default=list(QUEUES))
        parser.add_argument(
            "--concurrency",
            type=command.positive,
            help=f"jobs at once (default: {CONCURRENCY}, and one more for each GPU)",
        )

    def run(self, options: argparse.Namespace) -> command.Result:
        if not settings.REDIS_URL:
            raise UserError(
                "A worker needs REDIS_URL, such as redis://127.0.0.1:6379/0. "
                "Without Redis, `pairveil serve` runs the jobs itself."
            )
        gpus = len(nvidia_cards()) if "gpu" in options.queues else 0
        self._concurrency = options.concurrency or CONCURRENCY + gpus
        return {"queues": options.queues, "concurrency": self._concurrency}

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        return f"Working on: {', '.join(result['queues'])}. Ctrl+C stops after the jobs in hand."

    def handle(self, *args: Any, **values: Any) -> None:
        from pairveil.core.jobs.celery import app

        super().handle(*args, **values)
        # Threads, so that a job dies with its worker; training runs in a process of its own.
        worker = app.Worker(
            queues=values["queues"],
            concurrency=self._concurrency,
            pool_cls="threads",
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        with sweeping(values["queues"]):
            connection.close()
            worker.start()
