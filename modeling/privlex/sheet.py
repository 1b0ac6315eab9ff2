"""Explanations as a sheet of images, like the paper's Figure 1."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from modeling.files import open_image
from modeling.privlex.classifier import Classifier
from modeling.privlex.explanation import Explanations
from modeling.reporting import Card, Chip, Report
from modeling.reporting.page import Tone

MARKS: dict[int, tuple[str, Tone]] = {1: ("+ ", "warm"), -1: ("− ", "cool"), 0: ("", "plain")}


def explanation_sheet(explanations: Explanations, classifier: Classifier) -> Report:
    sheet = Report("PrivLEX explanations", f"Trained on {classifier.release}")
    sheet.paragraph(
        "Each image has its highest-scoring concepts, at least three. An orange one (+) weighs "
        "toward private, a blue one (−) toward public, and a grey one has no weight. A concept in "
        "brackets is below the detection threshold."
    )
    sheet.note("This file holds copies of the images. Share it only as you would share them.")
    sheet.note(*explanations.notes)
    sheet.cards(_cards(explanations))
    if refused := explanations.summary()["refused"]:
        sheet.heading("Could not be read")
        sheet.table(["File"], [[Path(each["where"]).name] for each in refused])
    return sheet


def _cards(explanations: Explanations) -> Iterator[Card]:
    for entry in explanations.entries:
        if entry["error"]:
            continue
        path, risks = Path(entry["image"]), ", ".join(entry["risks"])
        yield Card(
            picture=open_image(path),
            title=f"{'Private' if entry['private'] else 'Public'} · "
            f"P(private) {entry['probability']:.2f}",
            lines=[path.name, *([f"High-risk: {risks}"] if risks else [])],
            chips=[_chip(concept) for concept in entry["concepts"]],
            blurred=entry["high_risk"],
        )


def _chip(concept: dict[str, Any]) -> Chip:
    mark, tone = MARKS[concept["sign"]]
    return Chip(mark + (concept["name"] if concept["detected"] else f"({concept['name']})"), tone)
