"""Measure how an import's time and memory grow with the number of records.

    python benchmarks/import_scale.py [--scales 1 10] [--generator PATH]

For each scale, on a fresh SQLite site: the generator's set by command, then the same records on 64
shared images, uploaded to a running server.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import urllib.request
import zipfile
from pathlib import Path
from typing import Any

GENERATOR = Path(__file__).resolve().parents[2] / "shared/tools/paper_shaped.py"
SHARED_IMAGES = 64
BOUNDARY = "pairveil-benchmark"


def start(home: Path, *arguments: object) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        [sys.executable, "-m", "pairveil", *map(str, arguments), "--json"],
        env=os.environ | {"PAIRVEIL_HOME": str(home), "DATABASE_URL": "", "REDIS_URL": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )


def printed(process: "subprocess.Popen[str]") -> dict[str, Any]:
    assert process.stdout
    return json.loads(process.stdout.readline())


def add_admin(home: Path) -> str:
    """Also sets the database up, which is no part of an import."""
    with start(home, "user", "add", "timer", "--role", "admin") as process:
        return printed(process)["token"]


def by_command(home: Path, data: Path) -> dict[str, Any]:
    add_admin(home)
    began = time.perf_counter()
    process = start(home, "import", data / "dataset.jsonl")
    created = printed(process)["created"]
    usage = os.wait4(process.pid, 0)[2]
    return {
        "created": created,
        "seconds": round(time.perf_counter() - began, 2),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_mb": round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)),
    }


def on_shared_images(data: Path) -> Path:
    images = sorted((data / "images").iterdir())[:SHARED_IMAGES]
    with zipfile.ZipFile(data / "upload.zip", "w") as packed:
        for image in images:
            packed.write(image, f"images/{image.name}")
        with (data / "dataset.jsonl").open() as lines, packed.open("dataset.jsonl", "w") as out:
            for number, record in enumerate(map(json.loads, lines)):
                record["datapoint"]["image_url"] = f"images/{images[number % len(images)].name}"
                out.write(json.dumps(record).encode() + b"\n")
    return data / "upload.zip"


def call(url: str, token: str, file: Path | None = None) -> dict[str, Any]:
    request = urllib.request.Request(url, headers={"Authorization": f"Token {token}"})
    if file:
        part = f'Content-Disposition: form-data; name="files"; filename="{file.name}"'
        head, tail = f"--{BOUNDARY}\r\n{part}\r\n\r\n", f"\r\n--{BOUNDARY}--\r\n"
        request.data = head.encode() + file.read_bytes() + tail.encode()
        request.add_header("Content-Type", f"multipart/form-data; boundary={BOUNDARY}")
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.load(reply)


def by_upload(home: Path, data: Path) -> dict[str, Any]:
    token, file = add_admin(home), on_shared_images(data)
    with start(home, "serve", "--port", 0) as server:
        try:
            imports = f"{printed(server)['url'].rstrip('/')}/api/v1/datasets/main/imports"
            call(imports, token)
            began = time.perf_counter()
            upload = call(imports, token, file)
            while upload["state"] in ("queued", "running"):
                time.sleep(0.1)
                upload = call(f"{imports}/{upload['id']}", token)
            seconds = round(time.perf_counter() - began, 2)
        finally:
            server.terminate()
    return {"created": upload["counts"]["created"], "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--generator", type=Path, default=GENERATOR)
    options = parser.parse_args()
    for scale in options.scales:
        with tempfile.TemporaryDirectory() as scratch:
            data = Path(scratch, "data")
            generate = [sys.executable, str(options.generator), str(data), f"--scale={scale}"]
            subprocess.run(generate, check=True)
            figures = {
                "scale": scale,
                "command": by_command(Path(scratch, "command"), data),
                "upload": by_upload(Path(scratch, "upload"), data),
            }
        print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
