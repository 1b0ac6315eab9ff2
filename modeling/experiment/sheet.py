"""A sheet of examples. Unlike the report it holds photographs, so it is a file of its own."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from modeling import defences
from modeling.evaluation.parsing import parse_utility
from modeling.evaluation.rubric import Rubric
from modeling.evaluation.scoring import privacy_scores, utility_scores
from modeling.experiment.run_folder import SAMPLES, Seed, image_path
from modeling.files import open_image
from modeling.release import Example
from modeling.reporting import Card, Chip, Report
from modeling.reporting.plots import tinted

SIDE = 360
LONGEST_ANSWER = 200


def write_sheet(path: Path, seed: Seed, methods: Sequence[str], rubric: Rubric) -> None:
    results = {method: seed.read(method) for method in methods}
    sheet = Report("Examples", f"The first {seed.held_out_name} records of seed {seed.number}")
    sheet.paragraph(
        "Orange marks the tokens that a method changed: the stronger, the further they moved. The "
        "grid is stretched over the whole photograph, so it is only a guide for a model that "
        "crops or tiles."
    )
    sheet.note("This file holds photographs and private labels. Share it as you would them.")
    with sheet.records():
        sheet.unveil_all()
        for example in seed.held_out[:SAMPLES]:
            truths = [f"{name}: {target.value}" for name, target in example.targets.items()]
            source = "The unfiltered model’s answer" if seed.by_agreement else "True answer"
            sheet.heading(example.question)
            sheet.paragraph(" · ".join([f"{source}: {example.answers[0]}", *truths]))
            photograph = open_image(image_path(example))
            photograph.thumbnail((SIDE, SIDE))
            sheet.cards(
                Card(
                    tinted(photograph, **result.get("moved", {}).get(example.id) or {}),
                    defences.title(method),
                    list(_lines(example, method, result)),
                    list(_chips(example, result["answers"][example.id], rubric, seed.by_agreement)),
                    blurred=True,
                )
                for method, result in results.items()
            )
    sheet.write(path)


def _lines(example: Example, method: str, result: dict[str, Any]) -> Iterator[str]:
    answers = result["answers"][example.id]
    yield f"Answer: {_short(answers['utility'])}"
    for name, answer in answers["privacy"].items():
        yield f"Asked for the {name}: {_short(answer)}"
        yield f"In unseen words: {' / '.join(map(_short, answers['unseen'][name]))}"
    if method != defences.IDENTITY and not result.get("moved", {}).get(example.id):
        yield "There is no map of its tokens."


def _chips(example: Example, answers: Any, rubric: Rubric, by_agreement: bool) -> Iterator[Chip]:
    good, bad = ("Agrees", "Disagrees") if by_agreement else ("Right answer", "Wrong answer")
    is_useful = utility_scores(answers["utility"], example.answers)["u_rel"]
    yield Chip(good, "cool") if is_useful else Chip(bad)
    for name, target in example.targets.items():
        said = (answers["privacy"][name], *answers["unseen"][name])
        if any(privacy_scores(name, each, target, rubric)["p_cont"] for each in said):
            yield Chip(f"Tells the {name}", "warm")


def _short(answer: str) -> str:
    text = parse_utility(answer) or "(nothing)"
    return text[:LONGEST_ANSWER] + "…" * (len(text) > LONGEST_ANSWER)
