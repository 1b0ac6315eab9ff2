"""A real server process, and callers that open a connection for each request, as the peer's do."""

import http.client
import json
import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit


class Reply(NamedTuple):
    status: int
    body: bytes
    seconds: float
    queries: int

    def json(self) -> Any:
        return json.loads(self.body)


class Server:
    def __init__(self, home: Path, database_url: str = "") -> None:
        own = {"PAIRVEIL_HOME": str(home), "DATABASE_URL": database_url, "REDIS_URL": ""}
        self._env = os.environ | own | {"PAIRVEIL_URL": "", "PAIRVEIL_S3_BUCKET": ""}

    def command(self, *arguments: object) -> str:
        argv = [sys.executable, "-m", "pairveil", *map(str, arguments)]
        return subprocess.check_output(argv, env=self._env, text=True)

    def shortcut(self, call: str) -> str:
        code = f"from benchmarks.team import shortcuts; shortcuts.{call}"
        return self.command("shell", "--no-imports", "--command", code)

    def start(self) -> float:
        """The seconds until the sign-in page answers."""
        began = time.perf_counter()
        argv = [sys.executable, "-m", "benchmarks.team.counted", "serve", "--port", "0", "--json"]
        self._process = subprocess.Popen(argv, env=self._env, stdout=subprocess.PIPE)
        assert self._process.stdout
        self._address = urlsplit(json.loads(self._process.stdout.readline())["url"]).netloc
        self.call("", "GET", "/sign-in/")
        return time.perf_counter() - began

    def stop(self) -> None:
        self._process.terminate()
        self._process.communicate()

    def peak_mb(self) -> int:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) // 1024

    def call(
        self, token: str, method: str, path: str, body: Any = None, kind: str = "application/json"
    ) -> Reply:
        """A path with no leading slash is a call of the API. Any refusal ends the benchmark."""
        path = path if path.startswith("/") else f"/api/v1/datasets/main/{path}"
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Token {token}", "Content-Type": kind}
        began = time.perf_counter()
        with closing(http.client.HTTPConnection(self._address, timeout=900)) as link:
            link.request(method, path, content, headers)
            response = link.getresponse()
            answer = response.read()
        if response.status >= 400:
            raise RuntimeError(f"{method} {path}: {response.status} {answer[:600]!r}")
        queries = int(response.getheader("X-Queries", 0))
        return Reply(response.status, answer, time.perf_counter() - began, queries)
