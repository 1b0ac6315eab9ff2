import argparse
import gc
import signal
import sys
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.core.wsgi import get_wsgi_application
from django.db import connection

from curation.datasets import open_dataset
from pairveil.core import command
from pairveil.core.accounts.links import ADDRESS_FILE, DEFAULT_PORT, site_address
from pairveil.core.errors import UserError
from pairveil.core.jobs.dispatch import no_worker_advice, unserved_queues
from pairveil.core.jobs.threads import running_jobs
from pairveil.site.first_account import first_account

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 8 * 1024**3
# A request that has waited for the database or a socket then waits this long for a busy thread,
# such as an import's. Python's own 5 ms is as much as the request's whole work.
SWITCH_SECONDS = 0.0005


class Command(command.Command):
    help = "Run the web server. Without REDIS_URL it runs the jobs too."

    def add_options(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=_port, default=DEFAULT_PORT)
        parser.add_argument("--host", default=LOOPBACK, help=f"(default: {LOOPBACK})")
        parser.add_argument("--threads", type=command.positive, default=8)
        parser.add_argument("--demo", action="store_true", help="load a synthetic dataset")

    def run(self, options: argparse.Namespace) -> command.Result:
        self._server = _listen(options)
        host = LOOPBACK if options.host in ("0.0.0.0", "::") else options.host
        (settings.PAIRVEIL_HOME / ADDRESS_FILE).write_text(
            f"http://{host}:{getattr(self._server, 'effective_port', options.port)}"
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
        super().handle(*args, **values)
        # waitress finishes the requests in hand when it meets SystemExit.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        with nullcontext() if settings.REDIS_URL else running_jobs():
            connection.close()
            # What is loaded by now stays for good, so no request should pause to scan it.
            gc.freeze()
            sys.setswitchinterval(SWITCH_SECONDS)
            self._server.run()


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _listen(options: argparse.Namespace) -> Any:
    from waitress import create_server

    # Production mode stands behind a proxy that ends TLS, and that knows who is calling.
    proxy = {
        "url_scheme": "https",
        "trusted_proxy": "*",
        "trusted_proxy_headers": "x-forwarded-for",
    }
    try:
        return create_server(
            get_wsgi_application(),
            host=options.host,
            port=options.port,
            threads=options.threads,
            ident="Pairveil",
            max_request_body_size=MAX_REQUEST_BYTES,
            **(proxy if settings.PRODUCTION else {}),
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot listen on {options.host}:{options.port} ({error}). Try another --port."
        ) from None
