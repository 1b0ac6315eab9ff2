"""Measure how an export's time and memory grow with the number of records.

    python -m benchmarks.export_scale [--scales 1 10] [--generator PATH] [--keep DIR]

For each scale, on a SQLite site and without images: once by command, and once through a running
server, from the request to the last byte of the download. Needs Linux's /proc.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.import_scale import GENERATOR, add_admin, printed, start


def fill(folder: Path, generator: Path, scale: int) -> Path:
    """A site that holds the generator's records, as reviewed."""
    home, data = folder / f"site-{scale}", folder / f"data-{scale}"
    if not home.exists():
        subprocess.run([sys.executable, generator, data, f"--scale={scale}"], check=True)
        with start(home, "import", data / "dataset.jsonl", "--reviewed") as process:
            printed(process)
    return home


def by_command(home: Path, out: Path) -> dict[str, Any]:
    began = time.perf_counter()
    process = start(home, "export", uuid4().hex, "--no-images", "--out", out)
    records = printed(process)["counts"]["records"]
    usage = os.wait4(process.pid, 0)[2]
    return _figures(records, began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def by_server(home: Path) -> dict[str, Any]:
    headers = {"Authorization": f"Token {add_admin(home)}", "Content-Type": "application/json"}
    opener, name = urllib.request.build_opener(urllib.request.ProxyHandler({})), uuid4().hex

    def call(url: str, body: dict[str, Any] | None = None) -> bytes:
        data = json.dumps(body).encode() if body else None
        with opener.open(urllib.request.Request(url, data, headers)) as reply:
            return reply.read()

    with start(home, "serve", "--port", 0) as server:
        try:
            api = f"{printed(server)['url'].rstrip('/')}/api/v1/datasets/main"
            call(f"{api}/releases")
            began, cpu = time.perf_counter(), _cpu_seconds(server.pid)
            job = json.loads(call(f"{api}/releases", {"name": name, "images": False}))["job"]
            while (state := json.loads(call(f"{api}/jobs/{job}")))["finished_at"] is None:
                time.sleep(0.1)
            call(f"{api}/releases/{name}/download")
            status = Path(f"/proc/{server.pid}/status").read_text()
            peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
            return _figures(state["result"]["records"], began, _cpu_seconds(server.pid) - cpu, peak)
        finally:
            server.terminate()


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _figures(records: int, began: float, cpu: float, peak_kib: int) -> dict[str, Any]:
    return {
        "records": records,
        "seconds": round(time.perf_counter() - began, 2),
        "cpu_seconds": round(cpu, 2),
        "peak_mb": round(peak_kib * 1024 / 1e6),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--generator", type=Path, default=GENERATOR)
    parser.add_argument("--keep", type=Path, help="keep the sites here, and use them again")
    options = parser.parse_args()
    for scale in options.scales:
        with tempfile.TemporaryDirectory() as scratch:
            home = fill(options.keep or Path(scratch), options.generator, scale)
            figures = {
                "scale": scale,
                "load": round(os.getloadavg()[0], 1),
                "command": by_command(home, Path(scratch, "release")),
                "server": by_server(home),
            }
        print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
