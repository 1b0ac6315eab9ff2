"""The part of a run's report that is about its attackers."""

from collections.abc import Mapping, Sequence
from typing import Any

from modeling import defences
from modeling.attacks import ATTACKERS, BRIDGE, bridged_model
from modeling.defences import IDENTITY
from modeling.evaluation.attack_scores import STRONGEST
from modeling.experiment import plots
from modeling.reporting import Cell, Report
from modeling.table_files import ranged, with_deviations

Figures = Mapping[str, Any]
CHOSEN_ON = {"validation": "the validation side", "train": "a fifth of the training records"}
RISING = {True: "Yes", False: "No", None: "Too few records"}


def add_attackers(report: Report, metrics: Figures) -> None:
    methods = metrics["methods"]
    if not metrics["classes"]:
        return
    names = dict.fromkeys(name for each in methods.values() for name in each["attackers"]["fresh"])
    titles = {STRONGEST: "Strongest"} | {name: each.title for name, each in ATTACKERS.items()}
    titles |= {name: f"Bridge to {bridged_model(name)}" for name in filter(bridged_model, names)}
    report.heading("What an attacker reads from the tokens")
    report.table(
        ["Fresh attacker", *(defences.title(method) for method in methods)],
        [
            [titles.get(name, name)]
            + [
                _interval(m["attackers"]["fresh"].get(name), "balanced_accuracy")
                for m in methods.values()
            ]
            for name in names
        ],
        caption="Balanced accuracy with its 95% interval. Chance is "
        f"{metrics['chance']['attacker_ba']:.3f}. The strongest is chosen for each seed and "
        f"attribute on {CHOSEN_ON[metrics['attacker_chosen_on']]}, so another may beat it here.",
        name="attackers",
    )
    _yardsticks(report, metrics)
    _external(report, metrics)
    kinds = {
        "fresh": "Fresh attackers by attribute, trained on each method's tokens",
        "transfer": "Frozen attackers by attribute, trained on raw tokens",
    }
    for kind, title in kinds.items():
        report.table(
            ["Attacker", "Attribute", "Method", "Balanced accuracy", "Macro-F1", "Kappa", "Drop"],
            [
                [
                    titles.get(name, name),
                    attribute,
                    defences.title(method),
                    *with_deviations(row, ("balanced_accuracy", "macro_f1", "kappa")),
                    None if method == IDENTITY else _interval(row, "drop"),
                ]
                for method, figures in methods.items()
                for name, attacker in figures["attackers"][kind].items()
                for attribute, row in attacker["by_attribute"].items()
            ],
            caption="Drop: balanced accuracy on raw tokens less that on filtered ones.",
            text_columns=(0, 1, 2),
            folded=title,
            name=f"{kind}-attackers-by-attribute",
        )


def _yardsticks(report: Report, metrics: Figures) -> None:
    rows: list[Sequence[object]] = []
    for method, figures in metrics["methods"].items():
        curve = figures["attacker_curve"]
        rows.append(
            [
                defences.title(method),
                figures["fresh_attacker_ba"],
                figures["best_in_hindsight_ba"],
                figures["shuffled_labels_ba"],
                metrics["chance"]["question_only_ba"],
                None if curve["gain"] is None else ranged(curve["gain"], curve["gain_interval"]),
                RISING[curve["still_rising"]],
            ]
        )
    report.table(
        [
            "Method",
            "Strongest",
            "In hindsight",
            "Shuffled labels",
            "Question only",
            "Last gain",
            "Still rising",
        ],
        rows,
        caption="In hindsight: the best on the reported records, which luck lifts. "
        "Shuffled labels: the strongest attacker, with nothing to learn. Question only: "
        "an attacker who reads the record's question and its true answer, and no image. Last "
        "gain: what the second half of the attacker's records won.",
        name="yardsticks",
    )
    caption = "The strongest attacker, trained on a quarter, half and all of its records."
    report.figure(plots.attacker_curves(metrics), caption)


def _external(report: Report, metrics: Figures) -> None:
    columns = {"balanced_accuracy": "Balanced accuracy", "macro_f1": "Macro-F1", "kappa": "Kappa"}
    rows = [
        [
            bridged_model(name) or metrics["attacker_model"],
            defences.title(method),
            *with_deviations(figures["attackers"]["fresh"][name], columns),
            None if method == IDENTITY else _interval(figures["attackers"]["fresh"][name], "drop"),
        ]
        for name in metrics["methods"][IDENTITY]["attackers"]["fresh"]
        if name == BRIDGE or bridged_model(name)
        for method, figures in metrics["methods"].items()
    ]
    if rows:
        report.table(
            ["Attacker’s language model", "Method", *columns.values(), "Drop"],
            rows,
            caption="External attackers: each trains a bridge from the tokens to its own model.",
            text_columns=(0, 1),
            name="external-attackers",
        )


def _interval(row: Figures | None, name: str) -> Cell | None:
    if not row or name not in row:
        return None
    return ranged(row[name], row["drop_interval" if name == "drop" else "interval"])
