"""Measure how the time and memory of an import and an export grow with the number of records.

    python -m benchmarks.growth [--scales 1 10]

The sites are on SQLite, and exports leave the images out.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from benchmarks import paper_shaped
from benchmarks.server import Server
from benchmarks.team import ours


def measure(records: Path, folder: Path) -> dict[str, Any]:
    with Server(folder / "unreviewed") as server:
        # Setting the database up is no part of an import.
        server.run("stats")
        figures = {"import": server.timed("import", records)}
    with Server(folder / "reviewed") as server:
        server.run("import", records, "--reviewed")
        figures["export"] = server.timed("export", "v1", "--no-images", "--out", folder / "v1")
        admin = server.add("admin", "admin")
        server.serve()
        server.call(admin, "GET", "releases")
        figures["export through a server"] = {
            "seconds": round(ours.export(server, admin)["seconds"], 2),
            "peak_mb": server.peaks_mb(),
        }
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    options = parser.parse_args()
    for scale in options.scales:
        with tempfile.TemporaryDirectory() as folder:
            figures = measure(paper_shaped.write(Path(folder, "data"), scale), Path(folder))
        print(json.dumps({"scale": scale, **figures}), flush=True)


if __name__ == "__main__":
    main()
