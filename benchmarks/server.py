"""A new site with a real server. Each request opens a connection, as Label Studio's callers do."""

import http.client
import json
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from tests.site import Site


class Reply(NamedTuple):
    status: int
    body: bytes
    seconds: float
    queries: int

    def json(self) -> Any:
        return json.loads(self.body)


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

    def peak_kib(self) -> int:
        status = Path(f"/proc/{self.server.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0])

    def call(
        self, token: str, method: str, path: str, body: Any = None, kind: str = "application/json"
    ) -> Reply:
        """A path with no leading slash is a call of the API. Any refusal ends the benchmark."""
        path = path if path.startswith("/") else f"/api/v1/datasets/main/{path}"
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Token {token}", "Content-Type": kind}
        began = time.perf_counter()
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=900)) as link:
            link.request(method, path, content, headers)
            response = link.getresponse()
            answer = response.read()
        if response.status >= 400:
            raise RuntimeError(f"{method} {path}: {response.status} {answer[:600]!r}")
        queries = int(response.getheader("X-Queries", 0))
        return Reply(response.status, answer, time.perf_counter() - began, queries)
