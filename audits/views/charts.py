"""Where the report's charts draw. Places are percentages of the plot's width."""

import math
from typing import Any

from audits.report import Report
from audits.tables import percent, plain_percent, sampled_empty
from modeling.schema.labels import heading


def error_chart(report: Report) -> dict[str, Any] | None:
    return _intervals(_rows(report))


def miss_chart(report: Report) -> dict[str, Any] | None:
    return _intervals({heading(name): row for name, row in report.get("missed", {}).items()})


def _intervals(rows: dict[str, dict[str, Any]]) -> dict[str, Any] | None:
    rows = {name: row for name, row in rows.items() if row["audited"]}
    if not rows:
        return None
    highest = max(row["interval"][1] for row in rows.values())
    step = _round_step(highest)
    marks = {name: (row["error_rate"], *row["interval"]) for name, row in rows.items()}
    return _chart(marks, step, math.ceil(highest / step), places=2)


def agreement_chart(report: Report) -> dict[str, Any] | None:
    marks = {
        name: (row["unanimous"], 0.0, row["unanimous"])
        for name, row in (_rows(report) | dict(sampled_empty(report))).items()
        if row["judged"]
    }
    return _chart(marks, 0.25, 4, places=1) if marks else None


def _rows(report: Report) -> dict[str, dict[str, Any]]:
    return {heading(name): row for name, row in report["attributes"].items()} | {
        "Pooled": report["total"]
    }


def _chart(
    marks: dict[str, tuple[float, float, float]], step: float, steps: int, places: int
) -> dict[str, Any]:
    """A mark is a value and the two ends of the bar that goes with it."""
    end = step * steps
    return {
        "ticks": [
            {"x": _place(step * n, end), "text": plain_percent(step * n)} for n in range(steps + 1)
        ],
        "rows": [
            {
                "name": name,
                "text": percent(value, places),
                "at": _place(value, end),
                "start": _place(start, end),
                "stop": _place(stop, end),
            }
            for name, (value, start, stop) in marks.items()
        ],
    }


def _place(value: float, end: float) -> str:
    return f"{100 * value / end:.2f}%"


def _round_step(highest: float) -> float:
    """A round number that reaches `highest` in at most five steps."""
    power = 10.0 ** math.floor(math.log10(highest / 5))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power * 5 >= highest)
