import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from modeling.deadline import CircuitBreaker


def test_a_stalled_server_holds_up_one_call_until_it_answers():
    breaker, entered, answering = CircuitBreaker(), threading.Event(), threading.Event()

    def trial():
        entered.set()
        return answering.wait()

    with pytest.raises(TimeoutError):
        breaker.within(0.01, answering.wait)
    with ThreadPoolExecutor() as pool:
        held = pool.submit(breaker.within, 60, trial)
        entered.wait()
        try:
            with pytest.raises(TimeoutError):
                breaker.within(60, lambda: "not even tried")
        finally:
            answering.set()
        assert held.result()

        # Two calls can only meet here if both are let through.
        meeting = threading.Barrier(2)
        assert set(pool.map(lambda _: breaker.within(60, meeting.wait), range(2))) == {0, 1}
