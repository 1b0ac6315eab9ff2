"""Progress of a long run: a bar for a person, and a small file for a supervising job."""

import json
import time
from pathlib import Path
from types import TracebackType
from typing import Self

from rich import progress as bars
from rich.console import Console

# Logs that are not a terminal get a plain line this often, in seconds.
LOG_INTERVAL = 15.0


class Progress:
    """Call `stage` when a step begins and `advance` as it goes. Writes to standard error."""

    def __init__(self, status_file: Path | None = None, *, quiet: bool = False) -> None:
        self._status_file = status_file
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

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._bar.stop()

    def stage(self, name: str, total: int = 0) -> None:
        self.report(name, 0, total)

    def advance(self, steps: int = 1) -> None:
        self.report(self._name, self._done + steps, self._total)

    def report(self, name: str, done: int, total: int) -> None:
        new_stage = name != self._name
        self._name, self._done, self._total = name, done, total
        self._bar.update(self._task, description=name, completed=done, total=total or None)
        now = time.monotonic()
        if self._status_file and (new_stage or done == total or now - self._written_at > 1):
            self._written_at = now
            draft = self._status_file.with_suffix(".part")
            draft.write_text(json.dumps({"stage": name, "done": done, "total": total}))
            draft.replace(self._status_file)
        if self._bar.disable and name and (new_stage or now - self._logged_at > LOG_INTERVAL):
            self._logged_at = now
            self.say(f"{name}: {done}/{total}" if total else name)

    def say(self, message: str) -> None:
        self._console.print(message, markup=False, highlight=False, soft_wrap=True)
