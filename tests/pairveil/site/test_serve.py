"""`pairveil serve` as real processes. With DATABASE_URL, on PostgreSQL."""

import multiprocessing
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests

from pairveil.core.errors import UserError
from pairveil.site.serving import supervisor, web
from tests.faults.team import Team, dataset_files
from tests.site import Site, wait_until


class ThreeProcesses(Site):
    def serve(self, *arguments):
        started = super().serve("--processes", "3", "--threads", "2", *arguments)
        # One that has threads has set its signals up.
        wait_until(lambda: [threads(pid) > 1 for pid in self.server_pids()[1:]] == [True] * 4)
        return started


def threads(pid):
    return len(list(Path(f"/proc/{pid}/task").iterdir()))


@contextmanager
def paused(pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_processes_share_the_work_replace_the_dead_and_end_with_a_killed_supervisor(tmp_path):
    with ThreeProcesses(tmp_path / "site", REDIS_URL="") as site:
        team = Team(site)
        _, *webs, jobs = site.server_pids()
        url = f"{site.url}/api/v1/datasets/main/imports"
        headers = {"Authorization": f"Token {team.admin}", "Idempotency-Key": "once"}
        files = [("files", each) for each in dataset_files(5).items()]

        def upload(_):
            return requests.post(url, headers=headers, files=files, timeout=60).json()["job"]

        with ThreadPoolExecutor(6) as pool:
            (job,) = set(pool.map(upload, range(6)))
        assert team.result(job)["created"] == 5
        tasks = set()
        for pid in webs:
            with paused(set(webs) - {pid}):
                assert upload(pid) == job
                tasks.add(team.call("POST", "review/next")["task"])
        assert len(tasks) == 1

        for pid in (*webs, jobs):
            os.kill(pid, signal.SIGKILL)
        assert team.result(team.upload(7))["created"] == 2

        everyone = site.server_pids()
        assert len(everyone) == 5
        site.server.kill()
        wait_until(lambda: not any(map(is_alive, everyone)))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_every_process_stops_them_quietly(tmp_path, capfd, stop):
    with ThreeProcesses(tmp_path / "site", REDIS_URL="") as site:
        site.serve()
        address = urlsplit(site.url)
        assert requests.get(f"{site.url}/readyz", timeout=60).ok
        everyone = site.server_pids()
        for pid in reversed(everyone):
            os.kill(pid, stop)
        assert site.server.wait(60) == 0
        assert not any(map(is_alive, everyone))
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((address.hostname, address.port))
    assert capfd.readouterr().err == ""


def stopped_in_a_class():
    class Stop:
        def __set_name__(self, owner, name):
            signal.raise_signal(signal.SIGTERM)

    type("Loading", (), {"attribute": Stop()})


def test_a_process_that_is_stopped_while_it_loads_ends_quietly(capfd):
    work = (f"{__name__}.stopped_in_a_class", ())
    supervisor.run_to_end(multiprocessing.get_context("spawn"), work)
    assert capfd.readouterr().err == ""


def test_a_port_in_use_is_refused_and_not_shared():
    (taken,) = web.listen("127.0.0.1", 0)
    with taken, pytest.raises(UserError, match="Cannot listen on 127"):
        web.listen("127.0.0.1", taken.getsockname()[1])
