"""The Python client against the import command, and its frames, at one size.

    python -m benchmarks.client [--records 10000] [--labelled 32210]

Run it again with `--records 100000 --labelled 0 --no-command` to see whether memory stays flat.
"""

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from PIL import Image

from pairveil.client import Client


def rows(folder: Path, count: int) -> Iterator[dict[str, Any]]:
    task = {"question": "How many tiles are there?", "answers": ["48"]}
    for n in range(count):
        yield {"id": f"r{n}", "image": str(folder / f"{n}.jpg"), "caption": f"Post {n}", **task}


def write_photos(folder: Path, count: int) -> None:
    for n in range(count):
        tiles = Image.frombytes("RGB", (8, 6), random.Random(n).randbytes(144))
        tiles.resize((64, 48), Image.Resampling.NEAREST).save(folder / f"{n}.jpg")
    with (folder / "rows.jsonl").open("w") as out:
        out.writelines(json.dumps(row) + "\n" for row in rows(Path(), count))


def as_user(url: str, token: str, folder: Path | None, count: int) -> dict[str, Any]:
    """In a process of its own, whose peak memory is the client's."""
    dataset, began = Client(url, token, progress=False).dataset(), time.perf_counter()
    if folder:
        assert dataset.add_records(rows(folder, count), "lab").created == count
    else:
        assert dataset.labels()["record"].nunique() == count
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return {"seconds": round(time.perf_counter() - began, 1), "client_mb": int(peak) // 1024}


def through_client(server: Any, folder: Path | None, count: int) -> dict[str, Any]:
    token = server.add("timer", "admin")
    server.serve()
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        figures = pool.submit(as_user, server.url, token, folder, count).result()
    return figures | {"server_mb": server.peaks_mb(), "load": os.getloadavg()[0]}


def main() -> None:
    from benchmarks.server import Server
    from benchmarks.team.records import write_images, write_records

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=10_000, help="to add, each with an image")
    parser.add_argument("--labelled", type=int, default=32_210, help="to read, with four labels")
    parser.add_argument("--no-command", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_photos(folder, count := options.records)
        if count and not options.no_command:
            with Server(folder / "command") as site:
                began = time.perf_counter()
                assert (
                    site.run("import", folder / "rows.jsonl", "--source", "lab")["created"] == count
                )
                seconds = round(time.perf_counter() - began, 1)
                print(f"{count:,} by command:", {"seconds": seconds, "load": os.getloadavg()[0]})
        if count:
            with Server(folder / "client") as site:
                print(f"{count:,} by client:", through_client(site, folder, count))
        if count := options.labelled:
            write_images(folder)
            with Server(folder / "labels") as site:
                site.run(
                    "import", write_records(folder / "paper.jsonl", range(count)), "--reviewed"
                )
                print(f"Labels of {count:,}:", through_client(site, None, count))


if __name__ == "__main__":
    main()
