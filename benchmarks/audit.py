"""Time the paper's audit through a real server: three people, 2,203 items, 6,609 verdicts.

    python -m benchmarks.audit DATASET.jsonl

The file is the output of paper_shaped.py. Set DATABASE_URL to use PostgreSQL.
"""

import http.client
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

from tests.site import Site

AUDIT = "/api/v1/datasets/main/audits/paper"


def judge_everything(url: str, token: str) -> list[float]:
    """The seconds that each claim and its verdict took."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}

    def post(path: str, body: dict[str, str]) -> bytes:
        connection.request("POST", f"{AUDIT}/{path}", json.dumps(body).encode(), headers)
        reply = connection.getresponse()
        if reply.status not in (200, 204):
            sys.exit(f"{path} answered {reply.status}")
        return reply.read()

    seconds, started = [], time.perf_counter()
    while seat := post("next", {}):
        post(f"seats/{json.loads(seat)['seat']}", {"verdict": "correct"})
        seconds.append(time.perf_counter() - started)
        started = time.perf_counter()
    return seconds


def _children_cpu() -> float:
    return os.times().children_user + os.times().children_system


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder) / "site") as site:
        site.run("import", sys.argv[1], "--reviewed")
        tokens = [site.run("user", "add", name, "--role", "annotator")["token"] for name in "abc"]
        site.run("audit", "create", "paper", "--paper")
        before = _children_cpu()
        site.serve()
        # One after another is the hard order: each claim has to pass over the person's own items.
        started = time.perf_counter()
        seconds = [each for token in tokens for each in judge_everything(site.url, token)]
        elapsed = time.perf_counter() - started
        site.server.terminate()
        site.server.wait()
        cpu = _children_cpu() - before
        audited = site.run("audit", "report", "paper")["total"]["audited"]
    cuts = statistics.quantiles(seconds, n=20)
    print(f"{len(seconds):,} verdicts on {audited:,} items in {elapsed:.0f} s ({cpu:.0f} s of CPU)")
    print(f"A claim and its verdict: median {cuts[9] * 1000:.0f} ms, p95 {cuts[18] * 1000:.0f} ms")


if __name__ == "__main__":
    main()
