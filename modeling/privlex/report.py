"""The HTML report of a training run. It shows no image and no record."""

from collections.abc import Iterable
from typing import Any

from modeling.metrics import interval_text
from modeling.privlex.classifier import Classifier
from modeling.privlex.evaluation import COLUMNS
from modeling.privlex.plots import weight_bars
from modeling.reporting import Cell, Report, Stat
from modeling.table_files import ranged

MOST_PLOTTED = 40
CREDIT = (
    "The shipped concepts' names and hierarchy are from the Data Privacy Vocabulary (DPV-PD 2.0), "
    "© World Wide Web Consortium, under the W3C Software and Document license."
)


def training_report(classifier: Classifier, metrics: dict[str, Any]) -> Report:
    report = Report(f"PrivLEX on {metrics['release']}", metrics["model"])
    test, probe = metrics["test"], metrics["linear_probe"]
    report.stats(
        [
            _stat("Balanced accuracy", test, "balanced_accuracy"),
            _stat("Macro-F1", test, "f1_macro"),
            Stat(
                "Concepts with a weight",
                str(metrics["nonzero_weights"]),
                f"of {metrics['concepts']}",
            ),
            _stat("Linear probe, balanced accuracy", probe["test"], "balanced_accuracy"),
        ]
    )
    report.note(*metrics["notes"])
    report.heading("Results on the test side")
    report.paragraph(_cost_of_interpretability(probe["advantage"]))
    rows = {"PrivLEX": test, "Linear probe": probe["test"], "Probe’s lead": probe["advantage"]}
    if rival := metrics.get("rival"):
        rows |= {f"Rival: {rival['model']}": rival["test"], "Rival’s lead": rival["advantage"]}
    report.table(
        ["Model", *COLUMNS.values()],
        [[name, *score_cells(scores, COLUMNS)] for name, scores in rows.items()],
        caption=f"Per cent, with 95% bootstrap intervals over the {test['images']:,} test images, "
        f"which chose nothing. PrivLEX is the mean of {len(metrics['seeds'])} seeds; its balanced "
        f"accuracy deviates by {100 * test['deviations']['balanced_accuracy']:.2f} points "
        "between them.",
        name="results",
    )
    _add_weights(report, classifier)
    add_data(report, metrics)
    _add_settings(report, metrics)
    return report


def score_cells(scores: dict[str, Any], columns: Iterable[str]) -> list[Cell]:
    return [
        ranged(100 * scores[name], [100 * end for end in scores["intervals"][name]], ".2f", ".1f")
        for name in columns
    ]


def add_data(report: Report, metrics: dict[str, Any]) -> None:
    uses = {
        "train": "Fits the scaling and the weights",
        "validation": "Chooses the hyperparameters"
        + (", then joins the final fit" if metrics["settings"]["refit"] else ""),
        "test": "Gives the reported figures",
    }
    report.heading("Data")
    report.table(
        ["Side", "Use", "Private", "Public"],
        [
            [side.capitalize(), uses[side], count["private"], count["public"]]
            for side, count in metrics["counts"].items()
        ],
        text_columns=(0, 1),
        caption=f"Labels left out for want of an image: {metrics['missing_images']['total']:,}.",
        name="data",
    )


def _interval(scores: dict[str, Any], name: str) -> str:
    return interval_text((100 * end for end in scores["intervals"][name]), ".1f")


def _stat(label: str, scores: dict[str, Any], name: str) -> Stat:
    ends = _interval(scores, name)
    return Stat(label, f"{scores[name]:.1%}", f"95% interval {ends}" if ends else "no interval")


def _cost_of_interpretability(advantage: dict[str, Any]) -> str:
    lead = 100 * advantage["balanced_accuracy"]
    low, high = advantage["intervals"]["balanced_accuracy"]
    return (
        "The linear probe reads the same embeddings without concepts, so it explains nothing. Its "
        f"balanced accuracy is {abs(lead):.1f} points {'below' if lead < 0 else 'above'} PrivLEX’s"
        + (", which is within chance on this test side." if low <= 0 <= high else ".")
    )


def _add_weights(report: Report, classifier: Classifier) -> None:
    report.heading("What the model learned")
    ranked = sorted(classifier.concepts, key=lambda concept: -abs(concept.weight))
    if weights := {each.name: each.weight for each in ranked[:MOST_PLOTTED] if each.weight}:
        report.figure(
            weight_bars(weights),
            f"The {len(weights)} largest weights. They show what this dataset’s labels treat as "
            "private, and not what the law does. A concept may lack a weight because a similar one "
            "took its place.",
        )
    report.table(
        ["Concept", "Group", "What the encoder reads", "Weight"],
        [[each.name, each.group, each.text, each.weight or None] for each in ranked],
        text_columns=(0, 1, 2),
        folded=f"All {len(ranked)} concepts",
        caption=CREDIT,
        name="concepts",
    )


def _add_settings(report: Report, metrics: dict[str, Any]) -> None:
    chosen, settings = metrics["hyperparameters"], metrics["settings"]
    saved, thresholds = metrics["saved_model"], metrics["thresholds"]
    report.heading("Settings")
    report.facts(
        {
            "Encoder": f"{metrics['model']}, revision {metrics['model_revision'][:12]}",
            "Preset": metrics["preset"],
            "Concept list": metrics["concept_list"],
            "Search": "{} trials, C from {:g} to {:g}".format(
                metrics["trials"], *settings["c_range"]
            ),
            "Limit on non-zero weights": settings["max_weights"] or "none",
            "Chosen": f"C = {chosen['C']:.4g}, max_iter = {chosen['max_iter']}, "
            f"class weights {chosen['private_weight']:.2f} (private) and "
            f"{chosen['public_weight']:.2f} (public), with a macro-F1 of "
            f"{metrics['validation']['f1_macro']:.1%} on validation",
            "Saved model": f"fitted on {chosen['fitted_on']}, with a balanced accuracy of "
            f"{saved['balanced_accuracy']:.1%} on test",
            "Seeds": ", ".join(map(str, metrics["seeds"])),
            "Thresholds (cosine)": "{detection:z.3f} detects a concept, "
            "{risk:z.3f} flags a high risk".format(**thresholds),
        }
    )
