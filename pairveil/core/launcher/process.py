"""Run a `modeling` command in a process that reports to a job, and never outlives it."""

import json
import os
import re
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings

from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Attempt

POLL_SECONDS = 0.5
STATUS, RESULT, LOG = "status.json", "result.json", "log.txt"
HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def check_model(model: str, *, may_name_folder: bool, field: str = "model") -> None:
    if model and not HUB_ID.fullmatch(model) and not (may_name_folder and model.startswith("/")):
        raise UserError(
            "Give a model’s name on the Hugging Face hub, such as google/siglip-base-patch16-224. "
            "An admin may also give the full path of a folder on the workers.",
            field=field,
        )


def cache_folder() -> Path:
    return settings.PAIRVEIL_HOME / "cache"


def run_modeling(attempt: Attempt, folder: Path, arguments: Sequence[object]) -> dict[str, Any]:
    """Returns what --json printed. `folder` gets the log, which may quote records."""
    (folder / STATUS).unlink(missing_ok=True)
    command = [sys.executable, "-P", "-m", "modeling", *map(str, arguments)]
    command += [f"--cache={cache_folder()}", f"--status-file={folder / STATUS}"]
    with (
        (folder / RESULT).open("w+b") as result,
        (folder / LOG).open("wb") as log,
        subprocess.Popen(
            [*command, "--json", "--supervised"],
            stdin=subprocess.PIPE,
            stdout=result,
            stderr=log,
            env=os.environ | {"PAIRVEIL_HOME": str(settings.PAIRVEIL_HOME)},
            # Ctrl+C asks a worker to finish the jobs in hand, so it must not reach them.
            start_new_session=True,
        ) as process,
    ):
        try:
            _watch(attempt, process, folder / STATUS)
        finally:
            process.kill()
        result.seek(0)
        return _outcome(result.read(), process.returncode, folder)


def _watch(attempt: Attempt, process: "subprocess.Popen[bytes]", status_file: Path) -> None:
    status: dict[str, Any] = {"stage": "Starting"}
    while process.poll() is None:
        with suppress(FileNotFoundError):
            status = json.loads(status_file.read_bytes())
        attempt.report(**status)
        with suppress(subprocess.TimeoutExpired):
            process.wait(POLL_SECONDS)


def _outcome(printed: bytes, status: int, folder: Path) -> dict[str, Any]:
    host = socket.gethostname()
    if status < 0:
        # Unlike a UserError, this is tried again, and the work resumes.
        raise ChildProcessError(0, f"Its process on {host} was killed, perhaps for want of memory")
    try:
        result: dict[str, Any] = json.loads(printed.splitlines()[-1])
    except (IndexError, ValueError):
        raise UserError(f"Its process crashed. The log is {folder / LOG} on {host}.") from None
    if "error" in result:
        raise UserError(result["error"].replace(f"{folder}{os.sep}", ""))
    return result
