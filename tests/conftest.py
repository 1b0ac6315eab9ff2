import io
import json
import signal
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from modeling.cli import ML_PACKAGES
from pairveil.core.accounts.tokens import issue_token
from tests import factories, needs
from tests.site import Site

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
# A shell's background job ignores Ctrl+C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--list-skipped", metavar="FILE", help="write them there, for `pytest @FILE`")


def pytest_runtest_setup(item):
    if item.get_closest_marker("ml") and not all(map(find_spec, ML_PACKAGES)):
        needs.without_ml("the ml extra is not installed")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Name the module that was skipped: xdist passes on only one of several equal reports."""
    report = yield
    if report.skipped:
        report.longrepr = (str(collector.path), 1, report.longrepr[2])
    return report


def pytest_terminal_summary(terminalreporter, config):
    if path := config.getoption("--list-skipped"):
        skipped = terminalreporter.stats.get("skipped", [])
        names = {each.nodeid.partition("[")[0] for each in skipped}
        Path(path).write_text("\n".join(sorted(names)))


@pytest.fixture(autouse=True)
def home(settings, tmp_path_factory):
    """Each test has a data folder of its own."""
    folder = settings.PAIRVEIL_HOME = tmp_path_factory.mktemp("home")
    files = settings.STORAGES["default"] | {"OPTIONS": {"location": folder / "files"}}
    settings.STORAGES = settings.STORAGES | {"default": files}
    return folder


@pytest.fixture
def dataset(db):
    return factories.dataset("main")


@pytest.fixture
def cast(dataset):
    """One person for each role, three more annotators to audit, and an admin of elsewhere."""
    return SimpleNamespace(
        admin=factories.person(dataset, "admin", "admin"),
        researcher=factories.person(dataset, "researcher", "researcher"),
        annotator=factories.person(dataset, "annotator", "annotator"),
        auditors=[factories.person(dataset, f"auditor-{n}", "annotator") for n in (1, 2, 3)],
        outsider=factories.person(factories.dataset("other"), "outsider", "admin"),
    )


@pytest.fixture
def pages(db):
    """`pages(user)` is a client that is signed in."""

    def signed_in(user):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return signed_in


@pytest.fixture
def api(db):
    """`api(user)` is a client that sends a token."""
    return lambda user: APIClient(HTTP_AUTHORIZATION=f"Token {issue_token(user, 'test')}")


@pytest.fixture
def cli(db, monkeypatch):
    """`cli("stats")` runs a command in this process and returns what --json prints."""
    monkeypatch.setattr("pairveil.core.database.ensure_ready", lambda: None)

    def run(*arguments, status=0):
        out, exited = io.StringIO(), 0
        try:
            call_command(*map(str, arguments), "--json", stdout=out)
        except CommandError:
            exited = 1 if out.getvalue() else 2
        except SystemExit as stop:
            exited = stop.code
        assert exited == status, out.getvalue()
        return json.loads(out.getvalue() or "{}")

    return run


@pytest.fixture
def site(tmp_path):
    """A site of its own, run as real processes."""
    with Site(tmp_path / "site") as site:
        yield site
