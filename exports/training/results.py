"""The few figures of a run's metrics.json that its page shows and that runs are compared by."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from exports.models import TrainingRun
from modeling.defences import DEFENCES
from modeling.metrics import interval_text, utility_name

Figures = dict[str, Any]
COLUMNS: dict[str, dict[str, str]] = {
    TrainingRun.Method.TGAP: {
        "p_acc": "Right guesses\u00a0↓",
        "p_cont": "Answers that leak\u00a0↓",
        "unseen_prompt_leak": "Under unseen prompts\u00a0↓",
        "fresh_attacker_ba": "Fresh attacker\u00a0↓",
        "u_rel": "Utility\u00a0↑",
    },
    TrainingRun.Method.PRIVLEX: {
        "balanced_accuracy": "Balanced accuracy\u00a0↑",
        "f1_macro": "Macro-F1\u00a0↑",
        "f1_private": "F1 of private\u00a0↑",
        "nonzero_weights": "Concepts with a weight",
    },
}
CAPTIONS: dict[str, str] = {
    TrainingRun.Method.TGAP: "Means over the seeds, with 95% intervals or ± deviations. "
    "Arrows point toward better.",
    TrainingRun.Method.PRIVLEX: "On the test side, with 95% intervals.",
}
ROW_TITLES = {name: each.title for name, each in DEFENCES.items()} | {
    "blank_image": "Blank image",
    "chance": "Chance",
    "question_only": "Question and answer only",
    "privlex": "PrivLEX",
    "linear_probe": "Linear probe",
}


class Row(NamedTuple):
    title: str
    # Each column's figure, and its spread.
    cells: list[tuple[str, str]]


def figures_of(method: str, metrics: Mapping[str, Any]) -> Figures:
    if method == TrainingRun.Method.TGAP:
        chance = metrics["chance"]
        rows = metrics["methods"] | {
            "blank_image": metrics["blank_image"],
            "chance": {"p_cont": chance["p_cont"], "fresh_attacker_ba": chance["attacker_ba"]},
        }
        if (level := chance.get("question_only_ba")) is not None:
            rows["question_only"] = {"fresh_attacker_ba": level}
    else:
        rows = {
            "privlex": metrics["test"] | {"nonzero_weights": metrics["nonzero_weights"]},
            "linear_probe": metrics["linear_probe"]["test"],
        }
    columns = COLUMNS[method]
    return {
        "model": metrics["model"],
        "utility": utility_name(metrics, "Utility"),
        "notes": metrics.get("notes", []),
        "attributes": list(_by_attribute(metrics.get("methods", {}))),
        # A list, since PostgreSQL does not keep the order of an object's keys.
        "rows": [
            {"name": name, **_only(row, columns)}
            | {kind: _only(row.get(kind, {}), columns) for kind in ("std", "intervals")}
            for name, row in rows.items()
        ],
    }


def _by_attribute(methods: Mapping[str, Any]) -> Iterator[Figures]:
    """Each attribute's leak and strongest attacker, under each method."""
    first: Figures = next(iter(methods.values()), {})
    for attribute in first.get("by_attribute", ()):
        for name, figures in methods.items():
            row = _only(figures["by_attribute"][attribute], COLUMNS[TrainingRun.Method.TGAP])
            attacked = figures["attackers"]["fresh"].get("strongest", {}).get("by_attribute", {})
            if attribute in attacked:
                row["fresh_attacker_ba"] = attacked[attribute]["balanced_accuracy"]
            yield {"attribute": attribute, "name": name, **row, "std": {}, "intervals": {}}


def attribute_table(run: TrainingRun) -> dict[str, Any] | None:
    if not (stored := (run.figures or {}).get("attributes")):
        return None
    columns = {k: title for k, title in COLUMNS[run.method].items() if k != "u_rel"}
    rows = [
        Row(
            f"{row['attribute'].replace('_', ' ').capitalize()}: {ROW_TITLES[row['name']]}",
            [_cell(row, column) for column in columns],
        )
        for row in stored
    ]
    return {"columns": columns.values(), "caption": "Means over the seeds.", "runs": [(run, rows)]}


def rows_of(run: TrainingRun) -> Iterator[Row]:
    for row in run.figures["rows"] if run.figures else ():
        cells = [_cell(row, column) for column in COLUMNS[run.method]]
        yield Row(ROW_TITLES.get(row["name"], row["name"]), cells)


def tables(runs: Iterable[TrainingRun]) -> list[dict[str, Any]]:
    """A table for each method, and each kind of utility, among these finished runs."""
    by_method: dict[tuple[str, str], list[tuple[TrainingRun, list[Row]]]] = {}
    for run in runs:
        if run.figures:
            kind = run.method, run.figures.get("utility", "Utility")
            by_method.setdefault(kind, []).append((run, list(rows_of(run))))
    return [
        {
            "columns": [each.replace("Utility", utility) for each in COLUMNS[method].values()],
            "caption": CAPTIONS[method],
            "runs": rows,
            "same_data": len({(run.release_id, run.revision) for run, _ in rows}) == 1,
        }
        for (method, utility), rows in by_method.items()
    ]


def _only(values: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: values[name] for name in names if values.get(name) is not None}


def _cell(row: Figures, column: str) -> tuple[str, str]:
    value = row.get(column, "–")
    if column in row["intervals"]:
        return f"{value:z.3f}", interval_text(row["intervals"][column], ".2f")
    spread = f"± {row['std'][column]:.3f}" if row["std"].get(column) else ""
    return (f"{value:z.3f}" if isinstance(value, float) else str(value)), spread
