"""Run `pairveil` in a process of its own that has its libraries imported already.

Importing them takes most of a command's time, and the tests run hundreds of commands.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# Nothing here may read Django's settings, which differ for each command.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    [
        *(__name__, "pairveil.cli", "modeling.release", "modeling.tables"),
        *("django.core.management", "django.db.migrations.executor", "django.forms", "django.test"),
        *("psycopg", "pydantic.main", "requests", "yaml", "PIL.Image", "pyarrow.parquet"),
    ]
)


def _command(arguments, env, streams):
    from pairveil.cli import main

    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.exit(main(arguments))


def run(arguments, env):
    """Like `subprocess.run` with captured text."""
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("out", "err")]
        process = _processes.Process(target=_command, args=(arguments, env, streams))
        process.start()
        process.join(600)
        process.kill()
        process.join()
        printed = (path.read_text() for path in streams)
        return subprocess.CompletedProcess(arguments, process.exitcode, *printed)
