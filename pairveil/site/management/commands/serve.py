import argparse
import multiprocessing
import os
import sys
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.db import connection

from curation.datasets import open_dataset
from pairveil.core import command
from pairveil.core.accounts.links import ADDRESS_FILE, DEFAULT_PORT, site_address
from pairveil.core.jobs.dispatch import no_worker_advice, unserved_queues
from pairveil.core.jobs.models import QUEUES
from pairveil.site.first_account import first_account
from pairveil.site.serving import web
from pairveil.site.serving.supervisor import Work, run_to_end, supervise

LOOPBACK = "127.0.0.1"
# Each thread keeps a connection, and PostgreSQL allows 100 unless told otherwise.
MOST_PROCESSES = 4


class Command(command.Command):
    help = "Run the web server. Without REDIS_URL it runs the jobs too."

    def add_options(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=_port, default=DEFAULT_PORT)
        parser.add_argument("--host", default=LOOPBACK, help=f"(default: {LOOPBACK})")
        parser.add_argument(
            "--processes",
            type=command.positive,
            default=min(os.cpu_count() or 1, MOST_PROCESSES),
            help=f"that answer requests (default: one for each core, up to {MOST_PROCESSES})",
        )
        parser.add_argument(
            "--threads", type=command.positive, default=8, help="in each process (default: 8)"
        )
        parser.add_argument("--demo", action="store_true", help="load a synthetic dataset")

    def run(self, options: argparse.Namespace) -> command.Result:
        self._sockets = web.listen(options.host, options.port)
        host = LOOPBACK if options.host in ("0.0.0.0", "::") else options.host
        (settings.PAIRVEIL_HOME / ADDRESS_FILE).write_text(
            f"http://{host}:{self._sockets[0].getsockname()[1]}"
        )
        if options.demo:
            from pairveil.site.demo.loading import load_demo

            accounts = load_demo(self.progress.report)
        else:
            accounts = first_account(open_dataset(options.dataset))
        if settings.REDIS_URL and (unserved := unserved_queues()):
            self.progress.say(f"Warning: {no_worker_advice(unserved)}")
        return {"url": site_address(), "data": str(settings.PAIRVEIL_HOME), **accounts}

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        lines = ["", f"Pairveil is running at {result['url']}", ""]
        if "user" in result:
            lines.append(f"  Sign in as  {result['user']}")
        if "password" in result:
            lines.append(f"  Password    {result['password']}")
        elif "user" in result:
            lines.append(f"  Password    as before; or run: pairveil user link {result['user']}")
        else:
            lines.append("  To add a person, run: pairveil user add NAME --role admin")
        if others := result.get("other_users"):
            lines.append(f"  Also        {', '.join(others)} (same first password)")
        return "\n".join([*lines, f"  Data        {result['data']}", "", "Ctrl+C stops it."])

    def handle(self, *args: Any, **values: Any) -> None:
        context = multiprocessing.get_context(_start_method())
        if connection.vendor == "sqlite":
            run_to_end(context, ("pairveil.site.serving.migrating.try_to_get_ready", ()))
        super().handle(*args, **values)
        # Unlike an Event, a semaphore is not left locked by a process that is killed.
        wake = {} if settings.REDIS_URL else {queue: context.Semaphore(0) for queue in QUEUES}
        serve = ("pairveil.site.serving.web.serve", (self._sockets, values["threads"], wake))
        work: dict[str, Work] = {f"web-{n + 1}": serve for n in range(values["processes"])}
        if not settings.REDIS_URL:
            work["jobs"] = ("pairveil.core.jobs.threads.run_jobs", (wake,))
        supervise(context, work)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _start_method() -> str:
    """Forks start at once and share memory, but would also share a bucket's open connections."""
    can_fork = sys.platform == "linux" and not os.environ.get("PAIRVEIL_S3_BUCKET")
    return "fork" if can_fork else "spawn"
