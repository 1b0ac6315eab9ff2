"""Send rows in batches, holding one batch at a time, and add up what became of them."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from operator import length_hint
from pathlib import Path
from typing import Any, NamedTuple

from modeling.progress import Progress
from pairveil.client.connection import REPLY_LOST, ClientError
from pairveil.client.rows import Line, RowError

Json = dict[str, Any]
BATCH_ROWS = 1000
RECORD_BYTES = 16_000_000
# Under the API's limit for a JSON body.
PROPOSAL_BYTES = 1_500_000
_REPEATED = "A row far above has this id too. Give each its own id, or put them next to each other."


class Outcome(dict[str, Any]):
    """What `pairveil import --json` prints. `outcome.refused` is `outcome["refused"]`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class Kind(NamedTuple):
    # What the server calls a row when it refuses one.
    noun: str
    line_of: Callable[[Any], Line]
    # Takes a batch, and the number of its first row.
    post: Callable[[list[bytes], int], Json]
    max_bytes: int


@dataclass
class _Batch:
    first: int
    lines: list[Line] = field(default_factory=list)
    size: int = 0
    # The rows that could not be sent, with why. An empty row keeps the others' numbers.
    refused: dict[str, str] = field(default_factory=dict)

    def takes(self, line: Line, max_bytes: int) -> bool:
        """Neighbours with one id stay together, since the server may make one record of them."""
        if not self.lines:
            return True
        room = 2 if line.key is not None and line.key == self.lines[-1].key else 1
        return (
            len(self.lines) < room * BATCH_ROWS and self.size + len(line.text) <= room * max_bytes
        )


def send(rows: Any, kind: Kind, bar: Progress) -> Outcome:
    if isinstance(rows, str | bytes | Path):
        raise TypeError(f"Give the {kind.noun}s as dicts in a list, or as a DataFrame.")
    rows = [rows] if isinstance(rows, Mapping) else rows
    outcome = Outcome(created=0, updated=0, unchanged=0, refused=[], unused=[], breaks=[])
    stage, total = f"Sending {kind.noun}s", length_hint(rows)
    try:
        with bar:
            bar.report(stage, 0, total)
            for batch in _batches(_each(rows), kind):
                _add(outcome, _post(batch, kind))
                bar.report(stage, batch.first + len(batch.lines) - 1, total)
    finally:
        # Also with no progress bar, and also if a later batch failed.
        for name, what in (("refused", "Refused"), ("unused", "Not used")):
            if places := outcome[name]:
                example = f"{places[0]['where']}: {places[0]['reason']}"
                print(f"{what}: {len(places):,}, such as {example}", file=sys.stderr)
    return outcome


def _each(rows: Any) -> Iterator[Any]:
    if not hasattr(rows, "itertuples"):
        return iter(rows)
    frame = rows.reset_index(drop=rows.index.name in (None, *rows.columns))
    names = list(frame.columns)
    return (dict(zip(names, cells, strict=True)) for cells in frame.itertuples(False, None))


def _batches(rows: Iterator[Any], kind: Kind) -> Iterator[_Batch]:
    # The server would take a repeated id in a later batch for a correction of the first.
    sent: dict[int | None, int] = {}
    batch = _Batch(1)
    for number, row in enumerate(rows, 1):
        try:
            line, reason = kind.line_of(row), ""
        except RowError as error:
            line, reason = Line(b"{}"), str(error)
        if not batch.takes(line, kind.max_bytes):
            yield batch
            for each in batch.lines:
                sent.setdefault(each.key, hash(each.text))
            batch = _Batch(number)
        if line.key is not None and line.key in sent:
            is_same = sent[line.key] == hash(line.text)
            line, reason = (line, "") if is_same else (Line(b"{}"), _REPEATED)
        if reason:
            batch.refused[f"{kind.noun} {number}"] = reason
        batch.lines.append(line)
        batch.size += len(line.text)
    if batch.lines:
        yield batch


def _post(batch: _Batch, kind: Kind) -> Json:
    lines = [each.text for each in batch.lines]
    try:
        reply = kind.post(lines, batch.first)
    except ClientError as error:
        if error.code not in REPLY_LOST:
            raise
        # Under a new key. Rows that did arrive count as unchanged, and refusals are told again.
        reply = kind.post(lines, batch.first)
    refused = [each for each in reply["refused"] if each["where"] not in batch.refused]
    refused += ({"where": where, "reason": why} for where, why in batch.refused.items())
    return reply | {"refused": sorted(refused, key=_row_number)}


def _row_number(place: Json) -> int:
    return int(found[0]) if (found := re.search(r"\d+", place["where"])) else 0


def _add(total: Json, part: Json) -> None:
    for name, value in part.items():
        if isinstance(value, dict):
            _add(total.setdefault(name, {}), value)
        elif isinstance(value, list):
            known = total.setdefault(name, [])
            # Each batch names the same unused columns.
            start = [] if name in ("refused", "breaks") else known[:200]
            known += (each for each in value if each not in start)
        else:
            total[name] = total.get(name, 0) + value if isinstance(value, int) else value
