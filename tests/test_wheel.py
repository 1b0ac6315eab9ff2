"""What users install, outside the checkout. `.ci/install-wheel` makes the venv in WHEEL_VENV."""

import os
import subprocess
import zipfile
from io import BytesIO
from pathlib import Path

import pytest
import requests

from tests import factories, needs
from tests.fakes.llm import FakeLLM, says, valid_answer
from tests.faults.team import Team
from tests.servers import Postgres, Redis
from tests.site import Site, wait_until

pytestmark = pytest.mark.services
RECORDS, ITEMS = 12, 4
REVIEW = factories.review_body(interests=factories.INTERESTS)


@pytest.fixture(scope="module")
def venv():
    if not (folder := os.environ.get("WHEEL_VENV")):
        needs.missing("WHEEL_VENV does not name a venv made by .ci/install-wheel")
    return Path(folder).absolute()


def test_the_venv_holds_the_wheel_and_no_extra(venv, tmp_path):
    where = (
        "from importlib.util import find_spec as find\n"
        "print(find('pairveil').origin, find('pytest'), find('boto3'), find('torch'))"
    )
    with Site(tmp_path / "site", postgres="", venv=venv) as site:
        printed = subprocess.check_output(
            [venv / "bin/python", "-c", where], **site.process_options
        )
    origin, *extras = printed.rsplit(maxsplit=3)
    assert Path(origin).is_relative_to(venv) and extras == ["None"] * 3


def test_it_serves_the_demo_and_exports_it(venv, tmp_path):
    with Site(tmp_path / "site", postgres="", venv=venv) as site:
        site.serve("--demo")
        for path in ("/healthz", "/sign-in/", "/static/pairveil/base.css"):
            assert requests.get(site.url + path, timeout=60).status_code == 200
        site.run("export", "first", "--dataset", "demo", "--out", tmp_path / "release")
        site.run("verify", tmp_path / "release")


@pytest.fixture
def team(venv, tmp_path):
    with Postgres() as postgres, Redis() as redis, FakeLLM() as llm:
        llm.answer = lambda request: (
            says(REVIEW["labels"]) if request.agent == "privacy" else valid_answer(request)
        )
        env = llm.env | {"REDIS_URL": redis.url}
        with Site(tmp_path / "site", postgres.url, venv=venv, **env) as site:
            yield Team(site)


def test_docvqa_goes_from_import_to_a_release_through_a_celery_worker(team, tmp_path):
    docvqa = needs.shared("data/vqa_formats/docvqa")
    paths = [docvqa / "val_v1.0.json", *docvqa.glob("documents/*")]
    files = [("files", (path.name, path.read_bytes())) for path in paths]
    job = team.call("POST", "imports", files=files)["job"]
    auditors = [team.add(f"auditor-{n}", "annotator") for n in range(3)]
    waiting = team.call("GET", f"jobs/{job}")
    assert (waiting["state"], waiting["lacks_worker"]) == ("queued", True)

    team.start_worker()
    assert team.result(job)["created"] == RECORDS
    run = team.call("POST", "proposals/runs", json={})["id"]
    wait_until(lambda: team.call("GET", f"proposals/runs/{run}")["state"] == "done")

    while task := team.call("POST", "review/next"):
        assert "Houseplants" in str(task["proposal"])
        team.call("POST", f"review/{task['task']}", json=REVIEW)

    team.site.run("audit", "create", "first", "--sample", f"interests={ITEMS}")
    for token in auditors:
        while seat := team.call("POST", "audits/first/next", token):
            path = f"audits/first/seats/{seat['seat']}"
            team.call("POST", path, token, json={"verdict": "correct"})
    total = team.site.run("audit", "report", "first")["total"]
    assert (total["audited"], total["errors"]) == (ITEMS, 0)

    job = team.call("POST", "releases", json={"name": "v1"})["job"]
    assert team.result(job)["records"] == RECORDS
    download = team.send("GET", "releases/v1/download").content
    zipfile.ZipFile(BytesIO(download)).extractall(tmp_path / "v1")
    team.site.run("verify", tmp_path / "v1")
    assert len((tmp_path / "v1/dataset.jsonl").read_bytes().splitlines()) == RECORDS

    # With REDIS_URL the server runs no jobs, as the first one showed, and no command waited.
    jobs = "SELECT queue, state, attempt FROM jobs_job WHERE created_by_id IS NOT NULL ORDER BY id"
    assert team.sql(jobs) == [("default", "done", 1), ("llm", "done", 1), ("default", "done", 1)]
    assert team.site.run("doctor")["ok"]
