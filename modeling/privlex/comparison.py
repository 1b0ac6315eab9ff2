"""Compare concept lists (the paper's Table 3), and datasets by their weights (its Figure 4)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from modeling.errors import ModelingError
from modeling.privlex.classifier import Classifier
from modeling.privlex.concepts import Concept
from modeling.privlex.evaluation import COLUMNS, difference
from modeling.privlex.labelled import LabelledImages
from modeling.privlex.plots import dot_plot
from modeling.privlex.report import MOST_PLOTTED, add_data, score_cells
from modeling.privlex.settings import Settings
from modeling.privlex.training import METRICS_VERSION, Outcome, run_summary, train_concepts
from modeling.progress import Progress
from modeling.reporting import Report

TABLE_3 = ("balanced_accuracy", "f1_macro", "f1_private")


def compare_lists(
    data: LabelledImages,
    lists: Mapping[str, Sequence[Concept]],
    settings: Settings,
    progress: Progress,
    *,
    search_once: bool,
) -> dict[str, Any]:
    """Train on each list. With `search_once`, the others take the first one's hyperparameters."""
    settings = settings.for_size(data.counts("train"))
    summary = run_summary(data, settings)
    outcomes: dict[str, Outcome] = {}
    for name, concepts in lists.items():
        outcomes[name] = train_concepts(data, concepts, settings, progress)
        if search_once:
            chosen = outcomes[name].metrics["hyperparameters"]
            settings = replace(
                settings,
                c_range=(chosen["C"], chosen["C"]),
                max_iter_range=(chosen["max_iter"], chosen["max_iter"]),
                balances=(chosen["balance"],),
                max_weights=0,
            )
    private, first = data.splits["test"].private, next(iter(outcomes.values())).predictions
    return summary | {
        "search_once": search_once,
        "lists": {
            name: each.metrics | {"lead_over_first": difference(private, each.predictions, first)}
            for name, each in outcomes.items()
        },
    }


def lists_report(metrics: dict[str, Any]) -> Report:
    report = Report(f"Concept lists on {metrics['release']}", metrics["model"])
    report.note(*metrics["notes"])
    searched = "the first list alone" if metrics["search_once"] else "each list"
    report.table(
        ["List", "Concepts", "With a weight", *map(COLUMNS.__getitem__, TABLE_3), "Lead"],
        [
            [
                name,
                each["concepts"],
                each["nonzero_weights"],
                *score_cells(each["test"], TABLE_3),
                score_cells(each["lead_over_first"], TABLE_3)[0] if place else None,
            ]
            for place, (name, each) in enumerate(metrics["lists"].items())
        ],
        caption="Per cent on the test side, with 95% bootstrap intervals. The lead is in balanced "
        f"accuracy, over the first list. Hyperparameters were searched for {searched}.",
        name="lists",
    )
    add_data(report, metrics)
    return report


def compare_weights(classifiers: Mapping[str, Classifier]) -> dict[str, Any]:
    """The weights of the concepts that all models share, each scaled by its model's largest."""
    scaled = {}
    for name, classifier in classifiers.items():
        largest = max(abs(each.weight) for each in classifier.concepts) or 1
        scaled[name] = {each.name: each.weight / largest for each in classifier.concepts}
    first, *others = scaled.values()
    shared = [concept for concept in first if all(concept in other for other in others)]
    if not shared:
        raise ModelingError("These models have no concept in common. Train them on one list.")
    weights = {concept: {name: scaled[name][concept] for name in scaled} for concept in shared}
    weights = {concept: each for concept, each in weights.items() if any(each.values())}
    notes = []
    if len({each.encoder_revision for each in classifiers.values()}) > 1:
        notes.append("The models have different encoders, which alone can change the weights.")
    lists = {frozenset(c.text.lower() for c in each.concepts) for each in classifiers.values()}
    if len(lists) > 1:
        notes.append(f"The concept lists differ. The {len(shared)} shared names are compared.")
    return {
        "format_version": METRICS_VERSION,
        "models": list(classifiers),
        "weights": dict(sorted(weights.items(), key=lambda pair: -sum(pair[1].values()))),
        "agreement": {
            "private": [name for name, each in weights.items() if min(each.values()) > 0],
            "public": [name for name, each in weights.items() if max(each.values()) < 0],
            "opposed": [
                name
                for name, each in weights.items()
                if min(each.values()) < 0 < max(each.values())
            ],
        },
        "notes": notes,
    }


def weights_report(metrics: dict[str, Any]) -> Report:
    weights, models = metrics["weights"], metrics["models"]
    report = Report("What each dataset treats as private", ", ".join(models))
    report.note(*metrics["notes"])
    titles = {"private": "Private in all", "public": "Public in all", "opposed": "Opposite signs"}
    report.facts(
        {titles[kind]: ", ".join(names) or "none" for kind, names in metrics["agreement"].items()}
    )
    largest = sorted(weights, key=lambda name: -max(map(abs, weights[name].values())))
    if plotted := {name: weights[name] for name in weights if name in largest[:MOST_PLOTTED]}:
        report.figure(
            dot_plot(
                plotted, "← toward public          scaled weight          toward private →", 0
            ),
            f"The {len(plotted)} concepts with the largest weights. Each model’s weights are "
            "divided by its largest in size.",
        )
    report.table(
        ["Concept", *models],
        [[name, *(each[model] or None for model in models)] for name, each in weights.items()],
        folded=f"All {len(weights)} concepts with a weight",
        name="weights",
    )
    return report
