"""Keep a set of processes running. One that dies is replaced, and none outlives this one.

A spawned process imports this module before Django is set up, so it imports no model.
"""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Mapping
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

import django
from django.db import connections
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)
# A function's dotted path, and its arguments.
Work = tuple[str, tuple[Any, ...]]
RESTART_SECONDS = 1
STOP_SECONDS = 8
# A request that has waited for the database or a socket then waits this long for a busy thread.
# Python's own 5 ms is as much as the request's whole work.
SWITCH_SECONDS = 0.0005


def supervise(context: Any, work: Mapping[str, Work]) -> None:
    """Run each piece of work in a process of that multiprocessing context, until told to stop."""
    running: dict[str, BaseProcess] = {}
    connections.close_all()
    gc.collect()
    # What is loaded by now stays for good. A scan would pause requests and copy shared pages.
    gc.freeze()
    signal.signal(signal.SIGTERM, _leave)
    try:
        while True:
            for name in [name for name in work if name not in running]:
                process = context.Process(target=_run, args=work[name], name=name)
                process.start()
                running[name] = process
            wait([process.sentinel for process in running.values()])
            time.sleep(RESTART_SECONDS)
            for name in [name for name, process in running.items() if not process.is_alive()]:
                status = running.pop(name).exitcode
                logger.warning(
                    "The process %r ended with status %s. Starting another", name, status
                )
    except KeyboardInterrupt:
        pass
    finally:
        _stop(list(running.values()))


def run_to_end(context: Any, work: Work) -> None:
    connections.close_all()
    process = context.Process(target=_run, args=work)
    process.start()
    try:
        process.join()
    finally:
        _stop([process])


def _stop(processes: list[BaseProcess]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    try:
        for process in processes:
            process.join(max(0, deadline - time.monotonic()))
    finally:
        for process in processes:
            process.kill()


def _run(path: str, arguments: tuple[Any, ...]) -> None:
    # Ctrl+C reaches every process of the terminal, and the supervisor passes it on as SIGTERM.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        django.setup()
        import_string(path)(*arguments)
    except RuntimeError as error:
        # Python 3.11 wraps the exit of a process that is stopped while it defines a class.
        if not isinstance(error.__cause__, SystemExit):
            raise


def _leave(*_: object) -> None:
    # systemd signals every process, so a second SIGTERM follows. It must not cut the first short.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(0)


def _end_with_supervisor() -> None:
    """A killed supervisor stops nobody, and its orphans would keep the port and the jobs."""
    supervisor = multiprocessing.parent_process()
    assert supervisor
    supervisor.join()
    os._exit(1)
