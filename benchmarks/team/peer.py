"""Another tool's server, run from its own virtual environment, and a person signed in to it."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.cookies import SimpleCookie
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from benchmarks.server import Reply, send

HOST = "127.0.0.1"
PASSWORD = "only for the benchmark"
START_SECONDS = 900
# Put before each launcher: no tool may call home, or wait for a host that does not answer.
LOOPBACK_ONLY = """
import sys

def loopback_only(event, args):
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost"):
        raise OSError("the benchmark allows loopback only")

sys.addaudithook(loopback_only)
"""


class Peer(NamedTuple):
    url: str
    pid: int
    start_seconds: float


@contextmanager
def serving(
    venv: Path, folder: Path, launcher: str, arguments: list[str], env: Mapping[str, str]
) -> Iterator[Peer]:
    """Run the Python in `launcher`, with a free port as its last argument, until it answers."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "launcher.py").write_text(LOOPBACK_ONLY + launcher)
    command = [venv.absolute() / "bin/python", "launcher.py", *arguments, str(port)]
    env = {"PATH": os.defpath, "HOME": str(folder), "LANG": "C.UTF-8", **env}
    url, log, began = f"http://{HOST}:{port}", folder / "server.log", time.perf_counter()
    with (
        log.open("ab") as out,
        subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=out
        ) as process,
    ):
        try:
            while not _answers(url):
                if process.poll() is not None or time.perf_counter() - began > START_SECONDS:
                    raise RuntimeError(f"It did not start:\n{log.read_text()[-3000:]}")
                time.sleep(0.1)
            yield Peer(url, process.pid, time.perf_counter() - began)
        finally:
            process.kill()


def _answers(url: str) -> bool:
    with suppress(OSError):
        return bool(send(url, "GET", "/", None, {}))
    return False


class Person:
    """Keeps cookies, as a browser does."""

    def __init__(self, peer: Peer) -> None:
        self.url = peer.url
        self.cookies: dict[str, str] = {}

    def call(self, method: str, path: str, body: Any = None, **headers: str) -> Reply:
        usual = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "X-CSRFToken": self.cookies.get("csrftoken", ""),
            **({"Content-Type": "application/json"} if body else {}),
        }
        given = {name.replace("_", "-"): value for name, value in headers.items()}
        reply = send(self.url, method, path, body, usual | given)
        for header in reply.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: each.value for name, each in SimpleCookie(header).items()}
        return reply

    def send_form(self, path: str, form: Mapping[str, str]) -> Reply:
        kind = "application/x-www-form-urlencoded"
        return self.call("POST", path, urlencode(form).encode(), Content_Type=kind)
