import pytest

from pairveil.client import Client
from pairveil.core.accounts.tokens import issue_token
from tests import factories


@pytest.fixture
def pauses(monkeypatch):
    """The client's pauses take no time, and a worker is at hand during each."""
    taken = []
    monkeypatch.setattr("pairveil.client.connection.sleep", taken.append)
    monkeypatch.setattr("pairveil.client.datasets.sleep", lambda _: factories.run_jobs())
    return taken


@pytest.fixture
def remote(live_server, cast, pauses):
    return Client(live_server.url, issue_token(cast.admin, "test")).dataset("main")
