"""The timed steps. Their results have the same keys as Label Studio's script gives."""

import statistics
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from urllib3 import encode_multipart_formdata

from benchmarks.server import Reply, Server

Result = dict[str, Any]
Cycle = tuple[Reply, Reply]
SAMPLES, WARM_UP = 60, 2


def first_start(server: Server) -> Result:
    """Until the sign-in page answers."""
    began = time.perf_counter()
    server.serve()
    server.call("", "GET", "/sign-in/")
    return {"seconds": time.perf_counter() - began}


def upload(server: Server, admin: str, files: Sequence[Path]) -> Result:
    parts = [("files", (path.name, path.read_bytes())) for path in files]
    body, kind = encode_multipart_formdata(parts)
    began = time.perf_counter()
    job = _finished(server, admin, server.call(admin, "POST", "imports", body, kind))
    seconds = time.perf_counter() - began
    return {
        "seconds": seconds,
        "tasks": job["created"],
        "server_peak_mb": server.peak_kib() // 1024,
    }


def review_alone(server: Server, annotator: str) -> Result:
    return _cycle_summary(list(islice(_cycles(server, annotator), WARM_UP, WARM_UP + SAMPLES)))


def review_together(server: Server, annotators: Sequence[str], seconds: float, most: int) -> Result:
    """Everyone works with no pause, until the time is up or `most` records are done."""
    began = time.perf_counter()

    def work(annotator: str) -> list[Cycle]:
        share = islice(_cycles(server, annotator), most // len(annotators))
        return list(takewhile(lambda _: time.perf_counter() - began < seconds, share))

    with ThreadPoolExecutor(len(annotators)) as pool:
        cycles = [cycle for own in pool.map(work, annotators) for cycle in own]
    elapsed = time.perf_counter() - began
    served = Counter(fetched.json()["record"]["id"] for fetched, _ in cycles)
    return _cycle_summary(cycles) | {
        "seconds": elapsed,
        "submits_per_second": len(cycles) / elapsed,
        "tasks_handed_out": len(served),
        "tasks_handed_to_several_people": sum(times > 1 for times in served.values()),
    }


def list_pages(server: Server, admin: str) -> Result:
    filters = {"by_source": "source=textvqa", "by_text": "q=Lyon"}
    return {
        name: _summary(
            [server.call(admin, "GET", f"records?page_size=30&{query}") for _ in range(10)]
        )
        for name, query in filters.items()
    }


def export(server: Server, admin: str) -> Result:
    """From the request to the last byte of the download."""
    began = time.perf_counter()
    started = server.call(admin, "POST", "releases", {"name": "timed", "images": False})
    job = _finished(server, admin, started)
    server.call(admin, "GET", "releases/timed/download")
    seconds = time.perf_counter() - began
    return {
        "seconds": seconds,
        "tasks": job["records"],
        "server_peak_mb": server.peak_kib() // 1024,
    }


def _cycles(server: Server, annotator: str) -> Iterator[Cycle]:
    """Fetch a task and accept its proposal, again and again."""
    while (fetched := server.call(annotator, "POST", "review/next")).status == 200:
        task = fetched.json()
        body = {part: task["proposal"][part] for part in ("utility", "labels")}
        yield fetched, server.call(annotator, "POST", f"review/{task['task']}", body)


def _finished(server: Server, admin: str, started: Reply) -> Result:
    path = f"jobs/{started.json()['job']}"
    while (job := server.call(admin, "GET", path).json())["state"] in ("queued", "running"):
        time.sleep(0.1)
    if job["state"] != "done":
        raise RuntimeError(job["error"])
    return dict(job["result"])


def _cycle_summary(cycles: Sequence[Cycle]) -> Result:
    fetched, submitted = zip(*cycles, strict=True)
    return {"next_task": _summary(fetched), "submit": _summary(submitted)}


def _summary(replies: Sequence[Reply]) -> Result:
    times = [reply.seconds * 1000 for reply in replies]
    return {
        "median_ms": statistics.median(times),
        "p95_ms": statistics.quantiles(times, n=20, method="inclusive")[-1],
        "median_queries": statistics.median(reply.queries for reply in replies),
    }
