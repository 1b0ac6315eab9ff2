"""A second release, whose records the attackers train on and nothing else does."""

from dataclasses import replace

from modeling.errors import ModelingError
from modeling.evaluation.classes import label_spaces, labels_of
from modeling.evaluation.rubric import Rubric
from modeling.experiment.run_folder import Seed, image_path
from modeling.files import file_sha256
from modeling.release import Example, Release


def attackers_own(
    theirs: Release, seed: Seed, rubric: Rubric
) -> tuple[list[Example], dict[str, int]]:
    """Its usable records, and how many were used and left out.

    A picture that the attacked release has too would hand the attacker the answer.
    """
    spaces = label_spaces(seed.train, rubric)
    ours = {file_sha256(image_path(e)) for e in (*seed.train, *seed.validation, *seed.held_out)}
    used, counts = [], dict.fromkeys(("used", "no_image", "no_class", "same_image"), 0)
    for example in theirs.examples():
        labels = labels_of(example, spaces)
        if not example.image:
            counts["no_image"] += 1
        elif not labels:
            counts["no_class"] += 1
        elif file_sha256(example.image) in ours:
            counts["same_image"] += 1
        else:
            counts["used"] += 1
            used.append(replace(example, targets={k: example.targets[k] for k in labels}))
    if not used:
        raise ModelingError(
            f"The attackers can use no record of {theirs.folder}. {left_out(counts)}",
            flag="--attacker-data",
        )
    return used, counts


def left_out(counts: dict[str, int]) -> str:
    return (
        f"Left out: {counts['no_image']} with no image, {counts['no_class']} with none of the "
        f"attacked classes, and {counts['same_image']} whose image is in the attacked release."
    )
