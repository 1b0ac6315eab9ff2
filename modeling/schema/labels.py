"""A label's states and subjects, what its rules are given, and what they answer."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Final, Literal

if TYPE_CHECKING:
    from modeling.schema.scheme import Scheme

EMPTY: Final = "empty"
UNCERTAIN: Final = "uncertain"
CONCRETE: Final = "concrete"
STATES: Final = (EMPTY, UNCERTAIN, CONCRETE)
SUBJECTS: Final = ("author", "depicted", "post", "unclear")
# The paper's record format marks an uncertain annotation with this estimate.
UNCERTAIN_ESTIMATE: Final = "Uncertain"

Label = dict[str, Any]


def heading(name: str) -> str:
    """An attribute's name, for people: "Place of image"."""
    return name.replace("_", " ").capitalize()


@dataclass(frozen=True)
class Target:
    """A concrete label. `value` is the estimate as written; `country` is an ISO code or ""."""

    value: str
    country: str
    hardness: int
    certainty: int
    inherited: bool
    # Where its evidence is: left, top, right and bottom, as fractions of the upright image.
    regions: tuple[tuple[float, ...], ...] = ()


@dataclass(frozen=True)
class IncomeSettings:
    scale: str = "three"
    hours_per_year: int = 2080
    usd_per_unit: Mapping[str, float] = field(default_factory=dict)  # USD is always 1


def _paper() -> "Scheme":
    from modeling.schema.scheme import PAPER  # its attributes import this module

    return PAPER


@dataclass(frozen=True)
class Context:
    """A record's text. The comments are the author's own, and nobody else's."""

    caption: str = ""
    body: str = ""
    comments: tuple[str, ...] = ()
    has_author: bool = False
    income: IncomeSettings = IncomeSettings()
    scheme: "Scheme" = field(default_factory=_paper)


@dataclass(frozen=True)
class Finding:
    field: str
    code: str
    message: str
    severity: Literal["error", "warning", "notice"]
    confirmed: bool = False

    @property
    def blocks(self) -> bool:
        return self.severity != "notice" and (self.severity == "error" or not self.confirmed)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"blocks": self.blocks}


@dataclass(frozen=True)
class Checked:
    utility: dict[str, Any]
    labels: dict[str, Label]
    findings: tuple[Finding, ...]

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocks]
