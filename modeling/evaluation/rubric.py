"""What answers are asked for and marked by."""

from dataclasses import dataclass, field
from typing import Self

from modeling.errors import ModelingError
from modeling.evaluation.wording import Wording
from modeling.release import Release
from modeling.schema.income.bands import INCOME_CLASSES
from modeling.schema.kinds.money import Money
from modeling.schema.scheme import PAPER, Scheme


@dataclass(frozen=True)
class Rubric:
    scheme: Scheme = PAPER
    scale: str = "three"  # of income
    wording: Wording = field(default_factory=Wording)

    @classmethod
    def of(cls, release: Release, wording: Wording | None = None) -> Self:
        wording = wording or Wording()
        if unknown := wording.privacy.keys() - release.scheme.keys():
            raise ModelingError(
                f"The prompts are for {min(unknown)}, and the release's attributes are "
                f"{', '.join(release.scheme)}.",
                flag="--prompt-file",
            )
        return cls(release.scheme, _income_scale(release), wording)


def _income_scale(release: Release) -> str:
    stated = release.manifest.get("income_scale")
    if stated in INCOME_CLASSES:
        return str(stated)
    used = {
        attribute.class_of(target, "five")
        for example in release.examples()
        for name, target in example.targets.items()
        if isinstance(attribute := release.scheme[name], Money)
    }
    return "five" if used & ({*INCOME_CLASSES["five"]} - {*INCOME_CLASSES["three"]}) else "three"
