"""Total deadlines for calls to other servers.

A socket's time-out starts afresh with every byte, so a server that drips never meets it.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from typing import TypeVar

T = TypeVar("T")


def within(seconds: float, call: Callable[[], T]) -> T:
    """Run `call` in a thread, and raise TimeoutError if it has not ended in time.

    The thread is then left to end by itself, so `call` needs socket time-outs of its own, and
    must not use the database.
    """
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(seconds)


class CircuitBreaker:
    """Keeps a server that has stalled from holding up more than one thread."""

    def __init__(self) -> None:
        self._stalled = False
        self._trial = threading.Lock()

    def within(self, seconds: float, call: Callable[[], T]) -> T:
        """After a time-out, one call at a time tries the server, and the others fail at once."""
        with ExitStack() as stack:
            if self._stalled:
                if not self._trial.acquire(blocking=False):
                    raise TimeoutError
                stack.callback(self._trial.release)
            try:
                result = within(seconds, call)
            except Exception as error:
                self._stalled = isinstance(error, TimeoutError)
                raise
            self._stalled = False
            return result
