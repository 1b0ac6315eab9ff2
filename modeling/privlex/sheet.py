"""Explanations as a sheet of images, like the paper's Figures 1 and 3."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

from modeling.files import open_image
from modeling.privlex.classifier import Classifier
from modeling.privlex.explanation import Explanations, explain
from modeling.privlex.labelled import LabelledImages
from modeling.reporting import Card, Chip, Report
from modeling.reporting.page import Tone

MARKS: dict[int, tuple[str, Tone]] = {1: ("+ ", "warm"), -1: ("− ", "cool"), 0: ("", "plain")}
KEY = (
    "Each image has its highest-scoring concepts, at least three. An orange one (+) weighs "
    "toward private, a blue one (−) toward public, and a grey one has no weight. A concept in "
    "brackets is below the detection threshold."
)
HOLDS_IMAGES = "This file holds copies of the images. Share it only as you would share them."
CLASSES, MOST_MISTAKES = ("private", "public"), 24


def mistakes_sheet(data: LabelledImages, classifier: Classifier) -> Report:
    """The test images that the saved model gets wrong, the surest first. All open blurred."""
    examples = data.examples["test"]
    entries = explain(
        [each.image for each in examples if each.image], data.encoder, classifier
    ).entries
    sheet = Report("PrivLEX’s mistakes", f"On the test side of {classifier.release}")
    sheet.paragraph(KEY)
    sheet.note(HOLDS_IMAGES)
    with sheet.records():
        sheet.unveil_all()
        for private, (label, taken) in {True: CLASSES, False: CLASSES[::-1]}.items():
            alike = [
                pair for pair in zip(examples, entries, strict=True) if pair[0].private == private
            ]
            wrong = [(example, entry) for example, entry in alike if entry["private"] != private]
            wrong.sort(key=lambda pair: -abs(pair[1]["probability"] - 0.5))
            sheet.heading(f"Labelled {label}, and taken for {taken}: {len(wrong)} of {len(alike)}")
            if len(wrong) > MOST_MISTAKES:
                sheet.paragraph(f"These are the {MOST_MISTAKES} of which it was surest.")
            sheet.cards(
                _card(entry, unquote(example.id))._replace(blurred=True)
                for example, entry in wrong[:MOST_MISTAKES]
            )
    return sheet


def explanation_sheet(explanations: Explanations, classifier: Classifier) -> Report:
    sheet = Report("PrivLEX explanations", f"Trained on {classifier.release}")
    sheet.paragraph(KEY)
    sheet.note(HOLDS_IMAGES)
    sheet.note(*explanations.notes)
    read = (entry for entry in explanations.entries if not entry["error"])
    sheet.cards(_card(entry, Path(entry["image"]).name) for entry in read)
    if refused := explanations.summary()["refused"]:
        sheet.heading("Could not be read")
        sheet.table(["File"], [[Path(each["where"]).name] for each in refused])
    return sheet


def _card(entry: dict[str, Any], name: str) -> Card:
    risks = ", ".join(entry["risks"])
    return Card(
        picture=open_image(Path(entry["image"])),
        title=f"{'Private' if entry['private'] else 'Public'} · "
        f"P(private) {entry['probability']:.2f}",
        lines=[name, *([f"High-risk: {risks}"] if risks else [])],
        chips=[_chip(concept) for concept in entry["concepts"]],
        blurred=entry["high_risk"],
    )


def _chip(concept: dict[str, Any]) -> Chip:
    mark, tone = MARKS[concept["sign"]]
    return Chip(mark + (concept["name"] if concept["detected"] else f"({concept['name']})"), tone)
