"""A PostgreSQL and a Redis of a test's own, which it may kill and start again."""

import os
import shutil
import signal
import socket
import socketserver
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import redis

from tests import needs
from tests.site import wait_until


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def small_disk(folder, size):
    folder.mkdir(exist_ok=True)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder]).returncode:
        needs.missing("mounting a small disk needs root")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    """Take all the room, and return the file that holds it."""
    with suppress(OSError):
        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).total))
    return disk / "ballast"


@contextmanager
def dripping(opening):
    """Yields the port of a server that sends `opening`, and then a byte at a time for ever."""
    closed = threading.Event()

    class Drip(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                self.request.recv(65536)
                self.request.sendall(opening)
                while not closed.wait(0.05):
                    self.request.sendall(b" ")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Drip) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            closed.set()
            server.shutdown()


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

    @contextmanager
    def stopped(self):
        """It accepts connections, and answers none."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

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

    def execute(self, command):
        with redis.Redis.from_url(self.url) as client:
            client.execute_command(*command.split())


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
