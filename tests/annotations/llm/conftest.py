import pytest

from annotations.llm import backoff, worker
from pairveil.core.jobs import runner, services
from tests.fakes.llm import FakeLLM


@pytest.fixture
def llm(settings, monkeypatch):
    """The endpoint, with every wait cut short."""
    monkeypatch.setattr(backoff, "FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.setattr(services, "WAIT_INTERVAL", 0.005)
    monkeypatch.setattr(runner, "RETRY_SECONDS", 0)
    monkeypatch.setattr(worker, "TICK_SECONDS", 0.02)
    with FakeLLM() as server:
        server.configure(settings)
        yield server
