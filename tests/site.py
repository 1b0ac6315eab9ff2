"""A Pairveil site run through its command, as a user runs it."""

import functools
import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from tests import forked

DATABASE = "pairveil.sqlite3"


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)
    return outcome


@functools.cache
def _migrated_database():
    """Migrating takes seconds, so new sites copy an empty database. The wheel's make their own."""
    with tempfile.TemporaryDirectory() as home:
        assert Site(Path(home), postgres="").command("migrate").returncode == 0
        return (Path(home) / DATABASE).read_bytes()


class Site:
    """Uses a new database on the server in `postgres` (default: DATABASE_URL), else SQLite.

    With `venv`, it runs the Pairveil that is installed there, out of the checkout's reach.
    """

    def __init__(self, home, postgres=None, venv=None, **env):
        self.home = home
        self.env = os.environ | {"PAIRVEIL_HOME": str(home), "DATABASE_URL": ""} | env
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        self.process_options = {"env": self.env, "text": True}
        self.program = [sys.executable, "-m", "pairveil"]
        self._is_checkout = not venv
        if venv:
            self.program = [venv / "bin/pairveil"]
            self.process_options["cwd"] = home.parent
            self.env.pop("PYTHONPATH", None)
        self._postgres = os.environ.get("DATABASE_URL") if postgres is None else postgres
        self._database = f"pairveil_site_{uuid.uuid4().hex}"
        self._processes = []

    def __enter__(self):
        if self._postgres:
            self._on_server(f"CREATE DATABASE {self._database}")
            self.env["DATABASE_URL"] = (
                urlsplit(self._postgres)._replace(path=f"/{self._database}").geturl()
            )
            assert self.command("migrate").returncode == 0
        elif self._is_checkout and not self.home.exists():
            self.home.mkdir(mode=0o700, parents=True)
            (self.home / DATABASE).write_bytes(_migrated_database())
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.communicate()
        if self._postgres:
            self._on_server(f"DROP DATABASE {self._database} WITH (FORCE)")

    def command(self, *arguments):
        # Python reads its own variables only when it starts.
        changed = (name for name, value in self.env.items() if os.environ.get(name) != value)
        if self._is_checkout and not any(name.startswith("PYTHON") for name in changed):
            return forked.run(list(map(str, arguments)), self.env)
        return subprocess.run(
            self._argv(arguments), capture_output=True, timeout=600, **self.process_options
        )

    def run(self, *arguments, status=0):
        """Run a command to its end, and return what --json prints."""
        done = self.command(*arguments, "--json")
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return json.loads(done.stdout)

    def start(self, *arguments):
        """Start a command that is killed when the site closes."""
        process = subprocess.Popen(
            self._argv([*arguments, "--json"]), stdout=subprocess.PIPE, **self.process_options
        )
        self._processes.append(process)
        return process

    def serve(self, *arguments):
        """Start the server, on a free port unless told, and return what it printed."""
        self.server = self.start("serve", "--port", "0", *arguments)
        started = json.loads(self.server.stdout.readline())
        self.url = started["url"]
        return started

    def server_pids(self):
        """The supervisor, then the processes that it started."""
        pid = self.server.pid
        return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]

    def _on_server(self, statement):
        with psycopg.connect(self._postgres, autocommit=True) as connection:
            connection.execute(statement)

    def _argv(self, arguments):
        return [*self.program, *map(str, arguments)]
