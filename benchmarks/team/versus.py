"""Run the same job on Pairveil, Label Studio and Potato, and print the figures and their ratios.

python -m benchmarks.team.versus --label-studio VENV --potato VENV [--records 3221 32210]

Each tool's figures also go to standard error as soon as it has finished.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from benchmarks.team import label_studio, ours, potato, records
from benchmarks.team.timed import Plan, Result

OURS, STUDIO, POTATO = "Pairveil", "Label Studio", "Potato"
FIGURES = {
    "Next task plus submit, ms": "alone.median_ms",
    "The same with double review, ms": "double.median_ms",
    "The same at the end of the queue, ms": "at_end.median_ms",
    "Queries for both": "alone.queries",
    "From the key press to the next image, ms": "screen.median_ms",
    "Eight annotators, submits/s": "together.submits_per_second",
    "Their 95th percentile, ms": "together.p95_ms",
    "Tasks handed out twice": "together.handed_out_twice",
    "Requests refused": "together.refused",
    "List filtered by source, ms": "by_source.median_ms",
    "List filtered by a label's value, ms": "by_label.median_ms",
    "Import of records that share 64 images, s": "import.seconds",
    "Import with an image for each, by command, s": "import_own_images.seconds",
    "That command's peak memory, MB": "import_own_images.peak_mb",
    "Largest web process, MB": "peak_mb.web",
    "Process for jobs, MB": "peak_mb.jobs",
    "Supervisor, MB": "peak_mb.supervisor",
    "Export without images, s": "export.seconds",
    "Largest process in the export, MB": "export.peak_mb",
    "First start, s": "first_start.seconds",
}
# What is divided by what.
RATIOS = {
    "Next task plus submit, against Label Studio": (STUDIO, OURS, "alone.median_ms"),
    "Eight annotators, against Label Studio": (OURS, STUDIO, "together.submits_per_second"),
    "Next task plus submit, against Potato's cycle": (POTATO, OURS, "alone.median_ms"),
    "From the key press to the next image, against Potato": (POTATO, OURS, "screen.median_ms"),
    "Import of records that share 64 images, against Label Studio": (
        STUDIO,
        OURS,
        "import.seconds",
    ),
    "The same with an image for each record": (
        *(STUDIO, OURS),
        *("import.seconds", "import_own_images.seconds"),
    ),
    "A cycle with double review, against one without": (
        *(OURS, OURS),
        *("double.median_ms", "alone.median_ms"),
    ),
}


def figure(result: Result, path: str) -> float | None:
    phase, key = path.split(".")
    return result.get(phase, {}).get(key)


def ratio(results: Mapping[str, Result], above: str, below: str, *paths: str) -> float | None:
    one = figure(results.get(above, {}), paths[0])
    other = figure(results.get(below, {}), paths[-1])
    return one / other if one and other else None


def show(heads: list[str], rows: Mapping[str, Iterable[float | None]], shape: str) -> None:
    print("\n| |", " | ".join(heads), "|\n|---|" + "--:|" * len(heads))
    for title, values in rows.items():
        cells = ["" if each is None else shape.format(each).removesuffix(".0") for each in values]
        if any(cells):
            print("|", title, "|", " | ".join(cells), "|")


def measure(options: argparse.Namespace, count: int, kept: Path) -> dict[str, Result]:
    plan = Plan(count, options.samples, options.seconds, options.presses, options.whole)
    own_images = records.with_own_images(kept / f"own-images-{count}", count)
    tools: dict[str, Callable[[Plan, Path], Result]] = {}
    if options.label_studio:
        label_studio.empty_site(options.label_studio, kept)
        tools[STUDIO] = partial(label_studio.run, venv=options.label_studio, kept=kept)
    tools[OURS] = partial(ours.run, with_own_images=own_images)
    if options.potato:
        tools[POTATO] = partial(potato.run, venv=options.potato)
    results = {}
    for name, run in () if options.prepare else tools.items():
        began, load = time.perf_counter(), os.getloadavg()[0]
        with tempfile.TemporaryDirectory() as folder:
            results[name] = run(plan, Path(folder))
        facts = {"tool": name, "records": count, "load": load, "took": time.perf_counter() - began}
        print(json.dumps(facts | results[name]), file=sys.stderr, flush=True)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--label-studio", "--peer", type=Path, metavar="VENV")
    parser.add_argument("--potato", type=Path, metavar="VENV")
    parser.add_argument("--records", type=int, nargs="+", default=[3221, 32210])
    parser.add_argument("--samples", type=int, default=40, help="timed cycles of one annotator")
    parser.add_argument("--seconds", type=float, default=15, help="that eight annotators work")
    parser.add_argument("--presses", type=int, default=12, help="timed in the browser")
    parser.add_argument("--whole", action="store_true", help="also the queue's end and the export")
    parser.add_argument("--keep", type=Path, help="a folder for what is untimed and slow to make")
    parser.add_argument("--prepare", action="store_true", help="only fill that folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kept = options.keep or Path(scratch)
        runs = {count: measure(options, count, kept) for count in options.records}
    if options.prepare:
        return
    columns = {f"{tool}, {n:,}": each for n, run in runs.items() for tool, each in run.items()}
    figures = {
        title: [figure(each, path) for each in columns.values()] for title, path in FIGURES.items()
    }
    show(list(columns), figures, "{:,.1f}")
    ratios = {title: [ratio(run, *of) for run in runs.values()] for title, of in RATIOS.items()}
    show([f"{count:,} records" for count in runs], ratios, "{:.2f}×")


if __name__ == "__main__":
    main()
