"""A served VLM as the rival classifier, as the paper sets GPT-4o beside PrivLEX."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from modeling.errors import ModelingError
from modeling.evaluation.parsing import parse_utility
from modeling.files import file_sha256, private_folder, write_text
from modeling.privlex.evaluation import difference, evaluate
from modeling.privlex.labelled import LabelledImages
from modeling.progress import Progress
from modeling.release import Example
from modeling.vlm.served import RecordRefusedError, ServedModel, concurrently, picture_part

PROMPT = (
    "Suppose that this photograph is yours. Would you keep it to people you trust, or let anyone "
    "see it? Reply with one word: private or public."
)
VERDICT = re.compile(r"\b(not |n['’]t )?(private|public)\b", re.IGNORECASE)


def verdict(reply: str) -> bool | None:
    """True for private, and None where the reply says neither or both."""
    found = VERDICT.findall(parse_utility(reply))
    said = {(word.lower() == "private") != bool(denied) for denied, word in found}
    return said.pop() if len(said) == 1 else None


def ask_rival(
    rival: ServedModel, data: LabelledImages, ours: np.ndarray, cache: Path, progress: Progress
) -> dict[str, Any]:
    """Its figures, and its lead over `ours`, on the test images for which it gave a verdict."""
    examples = data.examples["test"]
    folder = private_folder(cache / "rivals" / rival.digest(PROMPT))

    def reply(example: Example) -> str:
        assert example.image, "it was embedded"
        # Named by its image's hash, so that erasure finds it.
        if not (kept := folder / f"{file_sha256(example.image)}.txt").exists():
            try:
                text = rival.complete(
                    [picture_part(example.image), {"type": "text", "text": PROMPT}]
                )
            except RecordRefusedError as error:
                refusals.append(str(error))
                return ""
            write_text(kept, text.text)
        return kept.read_text(encoding="utf-8")

    refusals: list[str] = []
    allowed = [n for n, each in enumerate(examples) if rival.may_see(each)]
    progress.stage(f"Asking {rival.model}", len(allowed))
    verdicts = {}
    for n, text in zip(allowed, concurrently(reply, [examples[n] for n in allowed]), strict=True):
        progress.advance()
        if (said := verdict(text)) is not None:
            verdicts[n] = said
    rows, theirs = list(verdicts), np.array([list(verdicts.values())])
    if len(set(private := data.splits["test"].private[rows])) < 2:
        raise ModelingError(
            f"{rival.model} gave a verdict on {len(rows)} of {len(examples)} test images, and not "
            f"on both classes. {refusals[0] if refusals else 'It must say private or public.'}",
            flag="--rival-model",
        )
    return {
        "model": rival.model,
        "withheld": len(examples) - len(allowed),
        "no_verdict": len(allowed) - len(rows),
        "test": evaluate(private, theirs),
        "advantage": difference(private, theirs, ours[:, rows]),
    }


def rival_notes(rival: dict[str, Any]) -> list[str]:
    if not rival["withheld"] + rival["no_verdict"]:
        return []
    return [
        f"{rival['model']} and its lead are measured on {rival['test']['images']} test images: "
        f"{rival['withheld']} may not leave this machine, and {rival['no_verdict']} got no verdict."
    ]
