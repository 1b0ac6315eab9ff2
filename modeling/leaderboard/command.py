"""`pairveil compare`."""

import argparse
from pathlib import Path
from typing import Any

from modeling.arguments import add_out
from modeling.files import private_folder, write_text
from modeling.leaderboard import plot
from modeling.leaderboard.board import Board
from modeling.leaderboard.results import METRICS, Results
from modeling.metrics import utility_name
from modeling.progress import Progress

HELP = "Rank the defences in runs of one release by privacy and utility."
NAME = "leaderboard"
PRINTED = {"score": "Score", "fresh_attacker_ba": "Attacker", "unseen_prompt_leak": "Unseen"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"a folder made by train tgap, or its {METRICS}"
    parser.add_argument("runs", type=Path, nargs="+", metavar="RUN", help=about)
    add_out(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.reporting import Report

    board = Board([Results.read(path, name) for path, name in _named(args.runs).items()])
    table, notes = board.table(), list(board.notes())
    page = Report("Leaderboard", board.first.model)
    page.table(table.columns, table.rows, caption=table.caption, text_columns=table.text_columns)
    page.note(*notes)
    page.drawing(plot.plot(board), plot.CAPTION)
    page.heading("What the runs share")
    page.facts(board.facts())
    files = {f"{NAME}.html": page.html()} | table.files(NAME)
    for name, text in files.items():
        write_text(private_folder(args.out) / name, text)
    rows = [
        {"rank": entry.rank, "method": entry.method, "title": entry.title}
        | {"runs": [run.name for run in entry.runs], "score": entry.score and entry.score.value}
        | entry.scores.model_dump(exclude={"attacker_curve"})
        for entry in board.entries
    ]
    shared = board.first.model_dump(include={"release", "model", "seeds", "utility"})
    return shared | {"rows": rows, "notes": notes, "files": [str(args.out / n) for n in files]}


def describe(result: dict[str, Any]) -> str:
    columns = PRINTED | {"u_rel": utility_name(result, "Utility")}
    width = max(len(row["title"]) for row in result["rows"])
    lines = [" " * (width + 4) + "".join(f"{title:>10}" for title in columns.values())]
    for row in result["rows"]:
        cells = ("–" if row[key] is None else f"{row[key]:z.3f}" for key in columns)
        lines.append(
            f"{row['rank']:>2}  {row['title']:<{width}}" + "".join(f"{c:>10}" for c in cells)
        )
    return "\n".join([*lines, *result["notes"], f"Leaderboard: {result['files'][0]}"])


def _named(runs: list[Path]) -> dict[Path, str]:
    """Each run once, by as little of its path as tells it apart: a leaderboard gets published."""
    resolved = (run.resolve() for run in runs)
    paths = list(dict.fromkeys(p.parent if p.name == METRICS else p for p in resolved))
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    return {path: Path(*path.parts[-depth:]).as_posix() for path in paths}
