"""The job on Pairveil."""

import json
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from urllib3 import encode_multipart_formdata

from benchmarks import screen
from benchmarks.server import Reply, Server
from benchmarks.team import records, timed
from benchmarks.team.timed import ANNOTATORS, WARM_UP, Cycle, Plan, Result, Reviewer


def run(plan: Plan, folder: Path, with_own_images: Path) -> Result:
    data = records.write_records(folder / "dataset.jsonl", range(plan.records))
    files = [data, *records.write_images(folder)]
    with Server(folder / "home") as server:
        server.count_queries()
        began = time.perf_counter()
        started = server.serve()
        server.call("", "GET", "/sign-in/")
        result: Result = {"first_start": {"seconds": time.perf_counter() - began}}
        admin, *annotators = json.loads(server.untimed(f"add_people({ANNOTATORS + 1})"))
        people = [reviewing(server, token) for token in annotators]
        result["import"] = upload(server, admin, files)
        result["alone"] = timed.alone(people[0], plan.samples)
        result["double"] = double_review(server, admin, annotators[:2], plan.samples)
        for name, query in {"by_source": "source=textvqa", "by_label": "q=Lyon"}.items():
            page = partial(server.call, admin, "GET", f"records?page_size=30&{query}")
            result[name] = timed.listing(page)
        with screen.review_page(started) as page:
            result["screen"] = screen.time_to_next_image(page, plan.presses)
        # The screen still holds two records.
        left = plan.records - 3 * plan.alone - plan.presses - 2
        result["together"] = timed.together(people, plan.seconds, left - ANNOTATORS)
        result["peak_mb"] = server.peaks_mb()
        if plan.whole:
            server.untimed(f"accept_all_but({plan.alone + 2})")
            result["at_end"] = timed.alone(people[0], plan.samples)
            # New processes, so that their peak memory is the export's.
            server.stop()
            server.serve()
            result["export"] = export(server, admin)
    with Server(folder / "own-images") as server:
        # Setting the database up is no part of an import.
        server.run("stats")
        result["import_own_images"] = server.timed("import", with_own_images)
    return result


def reviewing(server: Server, token: str, proposals: dict[int, Any] | None = None) -> Reviewer:
    """People who share `proposals` agree, though only a record's first reviewer is given one."""
    seen = {} if proposals is None else proposals

    def cycle() -> Cycle:
        fetched = server.call(token, "POST", "review/next")
        task = fetched.json()
        record = task["record"]["id"]
        proposal = seen.setdefault(record, task["proposal"])
        body = {part: proposal[part] for part in ("utility", "labels")}
        return Cycle(record, [fetched, server.call(token, "POST", f"review/{task['task']}", body)])

    return cycle


def double_review(server: Server, admin: str, pair: Sequence[str], samples: int) -> Result:
    """The second review of a record also makes its label, so the two are timed apart."""
    server.call(admin, "PATCH", "settings", {"reviews_per_record": 2})
    proposals: dict[int, Any] = {}
    people = [reviewing(server, token, proposals) for token in pair]
    turns = [[person() for person in people] for _ in range(WARM_UP + samples)][WARM_UP:]
    assert all(first.record == second.record for first, second in turns)
    server.call(admin, "PATCH", "settings", {"reviews_per_record": 1})
    first, second = (timed.summary([turn[place].replies for turn in turns]) for place in (0, 1))
    return {key: (first[key] + second[key]) / 2 for key in first} | {"each": [first, second]}


def upload(server: Server, admin: str, files: Sequence[Path]) -> Result:
    parts = [("files", (path.name, path.read_bytes())) for path in files]
    body, kind = encode_multipart_formdata(parts)
    began = time.perf_counter()
    job = _finished(server, admin, server.call(admin, "POST", "imports", body, kind))
    return {"seconds": time.perf_counter() - began, "records": job["created"]}


def export(server: Server, admin: str) -> Result:
    """From the request to the last byte of the download."""
    began = time.perf_counter()
    started = server.call(admin, "POST", "releases", {"name": "timed", "images": False})
    job = _finished(server, admin, started)
    server.call(admin, "GET", "releases/timed/download")
    seconds = time.perf_counter() - began
    peak = max(server.peaks_mb().values())
    return {"seconds": seconds, "records": job["records"], "peak_mb": peak}


def _finished(server: Server, admin: str, started: Reply) -> Result:
    path = f"jobs/{started.json()['job']}"
    while (job := server.call(admin, "GET", path).json())["state"] in ("queued", "running"):
        time.sleep(0.1)
    if job["state"] != "done":
        raise RuntimeError(job["error"])
    return dict(job["result"])
