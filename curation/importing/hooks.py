"""How an import reaches the apps above this one. Each registers in its `handlers` module."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from curation.models import Dataset
from curation.rows import Row


@dataclass(frozen=True)
class Reading:
    """What an intake made of a row, and the rules that the row breaks but is kept with."""

    value: Any
    breaks: Sequence[str] = ()


class Landed(NamedTuple):
    record_id: int
    source_id: int
    row: Row
    # The value of the intake's own reading.
    brought: Any


@dataclass(frozen=True)
class Intake:
    # Takes a row and whether it comes as reviewed. Raises UserError to refuse the row.
    read: Callable[[Dataset, Row, bool], Reading]
    # Runs in the transaction that made the records.
    write: Callable[[Dataset, Sequence[Landed]], None]


intakes: list[Intake] = []
