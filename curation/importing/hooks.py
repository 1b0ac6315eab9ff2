"""How an import reaches the apps above this one. Each registers in its `handlers` module."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from curation.models import Dataset, Record
from curation.rows import Row


@dataclass(frozen=True)
class Reading:
    """What an intake made of a row, and the rules that the row breaks but is kept with."""

    value: Any
    breaks: Sequence[str] = ()


@dataclass(frozen=True)
class Intake:
    # Takes a row and whether it comes as reviewed. Raises UserError to refuse the row.
    read: Callable[[Dataset, Row, bool], Reading]
    # Runs in the transaction that made the records, with the value of each one's reading.
    write: Callable[[Dataset, Sequence[tuple[Record, Any]]], None]


intakes: list[Intake] = []
