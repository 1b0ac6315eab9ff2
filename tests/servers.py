"""A PostgreSQL and a Redis of a test's own, which it may kill and start again."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis

from tests import needs
from tests.site import wait_until


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """A context manager. `url` is its address."""

    user = None
    crash_signal = signal.SIGKILL

    def __enter__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="pairveil-server-"))
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        self.process = subprocess.Popen(self.argv(), **self._quietly())
        wait_until(self.answers)

    def crash(self):
        self.process.send_signal(self.crash_signal)
        self.process.wait()

    def _quietly(self):
        silent = subprocess.DEVNULL
        return {"stdout": silent, "stderr": silent, "user": self.user, "cwd": self.folder}


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def argv(self):
        program = needs.program("redis-server")
        return [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def flush(self):
        with redis.Redis.from_url(self.url) as client:
            client.flushall()


class Postgres(Server):
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    # Its own name for stopping at once, with recovery at the next start.
    crash_signal = signal.SIGQUIT

    @property
    def url(self):
        return f"postgres://pairveil@127.0.0.1:{self.port}/postgres"

    def prepare(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["--username=pairveil", "--auth=trust", "--encoding=UTF8", "--no-locale", "-N"]
        subprocess.run([_postgres("initdb"), *options, "data"], check=True, **self._quietly())

    def argv(self):
        listen = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [_postgres("postgres"), "-D", "data", *listen]

    def answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True


def _postgres(name):
    """Debian keeps the server's programs off PATH."""
    return needs.program(name, *map(str, Path("/usr/lib/postgresql").glob(f"*/bin/{name}")))
