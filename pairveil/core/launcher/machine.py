"""What a worker's machine offers to training: the ml extra, and devices to hold one at a time."""

import json
import socket
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec

from django.conf import settings
from filelock import FileLock, Timeout

from modeling.cli import ML_PACKAGES
from modeling.gpus import Survey
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Reschedule

WAIT_SECONDS = 5
SURVEY = "import json, torch, modeling.gpus; print(json.dumps(modeling.gpus.survey(torch)))"
SURVEY_SECONDS = 300
USE_THE_CPU = "To train on the CPU, hide the GPUs with CUDA_VISIBLE_DEVICES= (empty)."


def require_ml_extra() -> None:
    if not all(find_spec(name) for name in ML_PACKAGES):
        raise UserError(
            f"The worker on {socket.gethostname()} has no ml extra. In its clone of Pairveil, run "
            '`pip install ".[ml]"`, or keep it off this queue with `--queues default llm`. '
            "Then try again."
        )


def survey_gpus() -> Survey:
    """Asked in a process of its own, so that no worker or web server ever holds torch."""
    command = [sys.executable, "-P", "-c", SURVEY]
    try:
        asked = subprocess.run(command, capture_output=True, check=True, timeout=SURVEY_SECONDS)
    except subprocess.SubprocessError:
        return Survey({}, ["torch cannot list the GPUs. Check its installation and the driver."])
    return Survey(*json.loads(asked.stdout.splitlines()[-1]))


@cache
def devices() -> Mapping[str, str]:
    """torch's name for each device, under an id that is the same for all workers that see it."""
    usable, faults = survey_gpus()
    # Nobody reads a worker's warnings, and a run of hours would take weeks.
    if faults and not usable:
        raise UserError(f"On {socket.gethostname()}: {faults[0]}\n{USE_THE_CPU}")
    return usable or {f"cpu-{socket.gethostname()}": "cpu"}


@contextmanager
def free_device() -> Iterator[str]:
    """Hold a device. With none free, the job goes back to the queue for any worker to take."""
    with first_free_lock(devices(), "Waiting for another run to free the device") as name:
        yield devices()[name]


@contextmanager
def first_free_lock(names: Iterable[str], otherwise: str) -> Iterator[str]:
    """Hold the first free lock. The system releases it if this process is killed."""
    for name in names:
        lock = FileLock(settings.PAIRVEIL_HOME / "locks" / f"{name}.lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            continue
        try:
            yield name
        finally:
            lock.release()
        return
    raise Reschedule(WAIT_SECONDS, otherwise)
