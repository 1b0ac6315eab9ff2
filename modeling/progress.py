"""Progress of a long run: a bar for a person, and a small file for a supervising job."""

import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Self, TypeVar

from rich import progress as bars
from rich.console import Console

from modeling.files import write_json

Item = TypeVar("Item")
# Logs that are not a terminal get a plain line this often, in seconds.
LOG_INTERVAL = 15.0


class Progress:
    """Call `stage` when a step begins and `advance` as it goes. Writes to standard error."""

    def __init__(self, status_file: Path | None = None, *, quiet: bool = False) -> None:
        self._status_file, self.prefix = status_file, ""
        self._console = Console(stderr=True, quiet=quiet)
        self._bar = bars.Progress(
            *bars.Progress.get_default_columns(),
            bars.MofNCompleteColumn(),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("", total=None)
        self._name, self._done, self._total = "", 0, 0
        self._written_at = self._logged_at = 0.0

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.stop()

    def stage(self, name: str, total: int = 0, done: int = 0) -> None:
        self.report(self.prefix + name, done, total)

    def track(self, name: str, items: Collection[Item]) -> Iterator[Item]:
        """A stage with a step for each item."""
        self.stage(name, len(items))
        for item in items:
            yield item
            self.advance()

    def advance(self, steps: int = 1) -> None:
        self.report(self._name, self._done + steps, self._total)

    def report(self, name: str, done: int, total: int) -> None:
        new_stage = name != self._name
        self._name, self._done, self._total = name, done, total
        self._bar.update(self._task, description=name, completed=done, total=total or None)
        now = time.monotonic()
        if self._status_file and (new_stage or done == total or now - self._written_at > 1):
            self._written_at = now
            write_json(self._status_file, {"stage": name, "done": done, "total": total})
        if self._bar.disable and name and (new_stage or now - self._logged_at > LOG_INTERVAL):
            self._logged_at = now
            self.say(f"{name}: {done}/{total}" if total else name)

    def say(self, message: str) -> None:
        self._console.print(message, markup=False, highlight=False, soft_wrap=True)
