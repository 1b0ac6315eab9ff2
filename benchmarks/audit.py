"""Time the paper's audit through a real server: three people, 2,203 items, 6,609 verdicts.

    python -m benchmarks.audit DATASET.jsonl

The file is the output of `benchmarks.paper_shaped`. Set DATABASE_URL to use PostgreSQL.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.server import Server


def judge_everything(server: Server, token: str) -> list[float]:
    """The seconds that each claim and its verdict took."""
    seconds = []
    while (claim := server.call(token, "POST", "audits/paper/next")).status == 200:
        path = f"audits/paper/seats/{claim.json()['seat']}"
        verdict = server.call(token, "POST", path, {"verdict": "correct"})
        seconds.append(claim.seconds + verdict.seconds)
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "site"), None) as server:
        server.run("import", sys.argv[1], "--reviewed")
        tokens = [server.add(name, "annotator") for name in "abc"]
        server.run("audit", "create", "paper", "--paper")
        server.serve()
        # One after another is the hard order: each claim has to pass over the person's own items.
        seconds = [each for token in tokens for each in judge_everything(server, token)]
        audited = server.run("audit", "report", "paper")["total"]["audited"]
    cuts = statistics.quantiles(seconds, n=20)
    print(f"{len(seconds):,} verdicts on {audited:,} items in {sum(seconds):.0f} s")
    print(f"A claim and its verdict: median {cuts[9] * 1000:.0f} ms, p95 {cuts[18] * 1000:.0f} ms")


if __name__ == "__main__":
    main()
