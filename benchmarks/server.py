"""A new site with a real server. Each request opens a connection, as it does to the other tools."""

import http.client
import json
import os
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from tests.site import Site

MB_PER_KIB = 1024 / 1e6


class Reply(NamedTuple):
    status: int
    body: bytes
    seconds: float
    headers: http.client.HTTPMessage

    @property
    def queries(self) -> int:
        return int(self.headers.get("X-Queries", 0))

    def json(self) -> Any:
        return json.loads(self.body)


class Refused(Exception):
    pass


def send(url: str, method: str, path: str, body: Any, headers: dict[str, str]) -> Reply:
    """A body that is not bytes goes as JSON."""
    content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    began = time.perf_counter()
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=900)) as link:
        link.request(method, path, content, headers)
        response = link.getresponse()
        answer = response.read()
    if response.status >= 400:
        raise Refused(f"{method} {path}: {response.status} {answer[:600]!r}")
    return Reply(response.status, answer, time.perf_counter() - began, response.headers)


def peak_mb(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return round(int(status.partition("VmHWM:")[2].split()[0]) * MB_PER_KIB)


class Server(Site):
    """On SQLite, or in a database of its own on the server in `postgres`. Needs Linux's /proc."""

    def __init__(self, home: Path, postgres: str | None = "") -> None:
        super().__init__(home, postgres, REDIS_URL="", PAIRVEIL_URL="", PAIRVEIL_S3_BUCKET="")
        # The tests' short cuts, a copied database and commands forked warm, would flatter.
        self._is_checkout = False

    def count_queries(self) -> None:
        self.program = [sys.executable, "-m", "benchmarks.count_queries"]

    def add(self, name: str, role: str) -> str:
        """A new person's token."""
        return str(self.run("user", "add", name, "--role", role)["token"])

    def untimed(self, call: str) -> str:
        """Call a function of `benchmarks.team.untimed` in the site, and return what it prints."""
        code = f"from benchmarks.team import untimed; untimed.{call}"
        done = self.command("shell", "--no-imports", "--command", code)
        if done.returncode:
            sys.exit(done.stderr)
        return str(done.stdout)

    def stop(self) -> None:
        self.server.terminate()
        self.server.wait()

    def timed(self, *arguments: object) -> dict[str, float]:
        """Run a command, from its start-up to its end."""
        began = time.perf_counter()
        process = self.start(*arguments)
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(printed)
        return {
            "seconds": round(time.perf_counter() - began, 2),
            "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
            "peak_mb": round(usage.ru_maxrss * MB_PER_KIB),
        }

    def peaks_mb(self) -> dict[str, int]:
        """Of the supervisor, the largest web process and the jobs'. Shared pages count in each."""
        supervisor, *web, jobs = map(peak_mb, self.server_pids())
        return {"supervisor": supervisor, "web": max(web), "jobs": jobs}

    def call(
        self, token: str, method: str, path: str, body: Any = None, kind: str = "application/json"
    ) -> Reply:
        """A path with no leading slash is a call of the API."""
        path = path if path.startswith("/") else f"/api/v1/datasets/main/{path}"
        headers = {"Authorization": f"Token {token}", "Content-Type": kind}
        return send(self.url, method, path, body, headers)
