"""What a user says about an import. An upload stores it as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    format: str = ""
    source: str = ""
    reviewed: bool = False
    dry_run: bool = False
    sample: int | None = None
    seed: int = 0
    basis: str = ""
    subreddits: Sequence[str] = ()
    # A role for each column whose name does not tell it, by the column's name.
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = ""
