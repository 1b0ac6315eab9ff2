"""Measure how the time and memory of an import and an export grow with the number of records.

    python -m benchmarks.growth [--scales 1 10] [--generator PATH]

The sites are on SQLite, and exports leave the images out.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.server import Server
from benchmarks.team import timed

GENERATOR = Path("../shared/tools/paper_shaped.py")
MB_PER_KIB = 1024 / 1e6


def by_command(server: Server, *arguments: object) -> dict[str, float]:
    began = time.perf_counter()
    process = server.start(*arguments)
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(printed)
    return {
        "seconds": round(time.perf_counter() - began, 2),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_mb": round(usage.ru_maxrss * MB_PER_KIB),
    }


def measure(records: Path, folder: Path) -> dict[str, Any]:
    with Server(folder / "unreviewed") as server:
        # Setting the database up is no part of an import.
        server.run("stats")
        figures = {"import": by_command(server, "import", records)}
    with Server(folder / "reviewed") as server:
        server.run("import", records, "--reviewed")
        figures["export"] = by_command(
            server, "export", "v1", "--no-images", "--out", folder / "v1"
        )
        admin = server.add("admin", "admin")
        server.serve()
        # The first request loads the application.
        server.call(admin, "GET", "releases")
        figures["export through a server"] = {
            "seconds": round(timed.export(server, admin)["seconds"], 2),
            "peak_mb": round(server.peak_kib() * MB_PER_KIB),
        }
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--generator", type=Path, default=GENERATOR)
    options = parser.parse_args()
    for scale in options.scales:
        with tempfile.TemporaryDirectory() as folder:
            data = Path(folder, "data")
            subprocess.run(
                [sys.executable, options.generator, data, f"--scale={scale}"], check=True
            )
            figures = measure(data / "dataset.jsonl", Path(folder))
        print(json.dumps({"scale": scale, **figures}), flush=True)


if __name__ == "__main__":
    main()
