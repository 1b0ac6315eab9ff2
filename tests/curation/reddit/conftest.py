import pytest

from tests.fakes.reddit import FakeReddit


@pytest.fixture
def reddit(settings, monkeypatch):
    with FakeReddit() as fake:
        fake.configure(settings, monkeypatch)
        yield fake


@pytest.fixture
def naps(monkeypatch):
    """The waits that the client and the downloader asked for. None is sat out."""
    asked = []
    monkeypatch.setattr("curation.reddit.client.sleep", asked.append)
    monkeypatch.setattr("curation.reddit.downloads.sleep", asked.append)
    monkeypatch.setattr("prawcore.sessions.RetryStrategy.sleep", lambda _: None)
    return asked


@pytest.fixture
def crawl(cli, reddit, naps):
    return lambda *arguments, status=0: cli(
        "reddit", "crawl", *arguments, "--basis", "Ethics 24-117", status=status
    )
