"""Run the same job on Pairveil and on Label Studio, on SQLite, and print both as a table.

python -m benchmarks.team.versus --peer VENV [--records 3221 32210]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.server import Server
from benchmarks.team import records, timed
from benchmarks.team.timed import Result

PEER_SCRIPT = Path("../shared/tools/label_studio_bench.py")
ANNOTATORS, SECONDS, LEFT_AT_END = 8, 30, 110


def _cycle(phase: str, key: str) -> Callable[[Result], float]:
    return lambda result: result[phase]["next_task"][key] + result[phase]["submit"][key]


ROWS: dict[str, Callable[[Result], float]] = {
    "Next task plus submit, ms": _cycle("one_annotator", "median_ms"),
    "The same at the end of the queue, ms": _cycle("one_annotator_at_end", "median_ms"),
    "Queries for both": _cycle("one_annotator", "median_queries"),
    "Eight annotators, submits/s": lambda r: r["concurrent"]["submits_per_second"],
    "Tasks handed out twice": lambda r: r["concurrent"]["tasks_handed_to_several_people"],
    "List filtered by source, ms": lambda r: r["list_page"]["by_source"]["median_ms"],
    "List filtered by a label's value, ms": lambda r: list(r["list_page"].values())[1]["median_ms"],
    "Import, s": lambda r: r["import"]["seconds"],
    "Export without images, s": lambda r: r["export"]["seconds"],
    "Server's peak memory in the export, MB": lambda r: r["export"]["server_peak_mb"],
    "First start, s": lambda r: r["first_start"]["seconds"],
}


def run_pairveil(count: int, folder: Path) -> Result:
    data = records.write_records(folder / "dataset.jsonl", range(count))
    files = [data, *records.write_images(folder)]
    with Server(folder / "home") as server:
        server.count_queries()
        result: Result = {"first_start": timed.first_start(server)}
        admin, *annotators = json.loads(server.untimed(f"add_people({ANNOTATORS + 1})"))
        result["import"] = timed.upload(server, admin, files)
        result["one_annotator"] = timed.review_alone(server, annotators[0])
        result["list_page"] = timed.list_pages(server, admin)
        most = count - 2 * LEFT_AT_END
        result["concurrent"] = timed.review_together(server, annotators, SECONDS, most)
        server.untimed(f"accept_all_but({LEFT_AT_END})")
        result["one_annotator_at_end"] = timed.review_alone(server, annotators[0])
        # A new process, so that its peak memory is the export's.
        server.stop()
        server.serve()
        server.call("", "GET", "/sign-in/")
        result["export"] = timed.export(server, admin)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help="a virtual environment with label-studio 1.23.2")
    parser.add_argument("--peer-script", type=Path, default=PEER_SCRIPT)
    parser.add_argument("--records", type=int, nargs="+", default=[3221, 32210])
    options = parser.parse_args()
    columns = {}
    for count in options.records:
        if options.peer:
            argv = [sys.executable, options.peer_script, options.peer, str(count)]
            columns[f"Label Studio, {count:,}"] = json.loads(subprocess.check_output(argv))
        with tempfile.TemporaryDirectory() as folder:
            ours = columns[f"Pairveil, {count:,}"] = run_pairveil(count, Path(folder))
        print(json.dumps(ours), file=sys.stderr)
    print("| |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for title, figure in ROWS.items():
        cells = (f"{figure(result):,.1f}".removesuffix(".0") for result in columns.values())
        print("|", title, "|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
