"""What PrivLEX commands write and print alike."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from modeling.files import write_json
from modeling.metrics import interval_text

if TYPE_CHECKING:
    from modeling.reporting import Report


def write_results(out: Path, metrics: dict[str, Any], report: "Report") -> dict[str, Any]:
    """metrics.json comes last, so that its presence means a finished run."""
    report.write(out / "report.html")
    write_json(out / "metrics.json", metrics)
    return metrics | {"out": str(out), "report": str(out / "report.html")}


def remarks(result: dict[str, Any]) -> list[str]:
    return [
        *(f"Refused: {each['reason']}" for each in result.get("refused", ())),
        *(f"Note: {note}" for note in result["notes"]),
        *([f"Report: {result['report']}"] if result.get("report") else ()),
    ]


def with_interval(scores: dict[str, Any], name: str) -> str:
    ends = interval_text(scores["intervals"][name], ".3f")
    return f"{scores[name]:.3f}" + (f" (95% interval {ends})" if ends else "")
