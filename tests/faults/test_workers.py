"""Jobs on a real Celery worker, when the worker, Redis or the job itself fails."""

import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
import requests

from curation.importing.importer import BATCH_ROWS
from tests.fakes.llm import valid_answer
from tests.faults.team import PLANTS
from tests.servers import fill, small_disk
from tests.site import wait_until

pytestmark = pytest.mark.services


def test_an_import_survives_its_worker(team):
    rows = BATCH_ROWS + 20
    with team.stalling("INSERT ON curation_record", f"NEW.external_id = 'r{rows - 1}'") as stalled:
        job = team.upload(rows)
        stalled()
        assert 0 < team.count("curation_record") < rows
        team.kill_worker()
    team.start_worker()

    result = team.result(job)
    assert result["created"] + result["unchanged"] == rows
    assert team.count("curation_record") == team.count("annotations_task") == rows


def test_a_proposal_run_survives_its_worker_and_pays_once_for_finished_calls(team):
    team.result(team.upload(6))
    killed = threading.Event()

    def never_answered(request):
        killed.wait(90)
        return valid_answer(request)

    team.llm.script = [valid_answer] * 3 + [never_answered]
    run = team.call("POST", "proposals/runs", json={"concurrency": 1})
    wait_until(lambda: len(team.llm.requests) == 4)
    team.kill_worker()
    killed.set()
    team.start_worker()

    wait_until(lambda: team.call("GET", f"proposals/runs/{run['id']}")["state"] == "done")
    assert team.sql("SELECT count(*) FROM annotations_proposal GROUP BY record_id") == [(1,)] * 6
    assert len(team.llm.requests) == 6 + 1


def test_an_export_survives_its_worker_and_leaves_one_bundle(team, tmp_path):
    team.result(team.upload(20, PLANTS, reviewed=True))
    with team.stalling("UPDATE ON exports_release", "NEW.bundle <> ''") as stalled:
        job = team.call("POST", "releases", json={"name": "v1"})["job"]
        stalled()
        team.kill_worker()
    team.start_worker()

    assert team.result(job) == {"records": 20}
    zipfile.ZipFile(BytesIO(team.send("GET", "releases/v1/download").content)).extractall(tmp_path)
    team.site.run("verify", tmp_path)
    assert len(list((team.site.home / "files/releases").rglob("*.zip*"))) == 1


def test_a_job_runs_once_though_redis_lost_its_message(team, redis):
    team.kill_worker()
    job = team.upload(5)
    redis.execute("FLUSHALL")
    team.start_worker()

    assert team.result(job)["created"] == 5
    assert team.sql(f"SELECT attempt FROM jobs_job WHERE id = {job}") == [(1,)]


def test_requests_go_on_without_redis_and_jobs_run_when_it_is_back(team, redis):
    redis.crash()
    job = team.upload(5)
    assert team.send("POST", "review/next").status_code == 204
    redis.start()

    assert team.result(job)["created"] == 5


def test_requests_go_on_while_redis_is_stopped_and_say_why_jobs_wait(team, redis):
    with redis.stopped(), ThreadPoolExecutor(10) as pool:
        # More at once than the server has threads.
        jobs = list(pool.map(team.upload, [1] * 10))
        assert requests.get(f"{team.site.url}/healthz", timeout=60).ok
        wait_until(lambda: team.call("GET", f"jobs/{jobs[0]}")["lacks_worker"])

    assert sum(team.result(job)["created"] for job in jobs) == 1


def test_a_job_that_always_crashes_ends_and_holds_up_no_other(team):
    team.before("INSERT ON curation_record", "NEW.external_id = 'r7'", "RAISE 'a secret caption'")
    doomed, sound = team.upload(10), team.upload(3)

    assert team.result(sound)["created"] == 3
    ended = team.ended(doomed)
    assert ended["state"] == "failed" and "secret" not in ended["error"]
    assert team.sql(f"SELECT attempt FROM jobs_job WHERE id = {doomed}") == [(3,)]


@pytest.fixture
def files(team):
    with small_disk(team.site.home / "files", "1m") as folder:
        yield folder


def test_a_full_disk_fails_a_job_cleanly_and_it_runs_once_there_is_room(team, files):
    team.result(team.upload(20, PLANTS, reviewed=True))
    before = {path for path in files.rglob("*") if path.is_file()}
    ballast = fill(files)

    assert team.send("POST", "imports", files={"files": ("a.jsonl", b"{}")}).status_code == 507
    job = team.call("POST", "releases", json={"name": "tight"})["job"]
    assert "No space left" in team.ended(job)["error"]
    ballast.unlink()
    assert {path for path in files.rglob("*") if path.is_file()} == before

    team.call("POST", f"jobs/{job}/retry")
    assert team.result(job) == {"records": 20}
