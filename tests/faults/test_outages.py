"""People at work while the web server or PostgreSQL goes away."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
import requests

from tests import factories
from tests.faults.team import PLANTS
from tests.site import wait_until

pytestmark = pytest.mark.services
RECORDS = 40
REVIEW = factories.review_body(interests=factories.INTERESTS)


@pytest.fixture(scope="module")
def annotators(running_site):
    return [running_site.add(f"annotator-{n}", "annotator") for n in range(3)]


def insist(team, token, path, body=None):
    """Send the same request until it is answered, as the review screen does."""

    def answered():
        with suppress(requests.RequestException):
            reply = team.send("POST", path, token, json=body)
            return [reply] if reply.status_code != 503 else None

    (reply,) = wait_until(answered)
    assert reply.ok, reply.text
    return reply.json() if reply.content else None


def review_and_judge(team, token, audit, acknowledged):
    while True:
        if task := insist(team, token, "review/next"):
            insist(team, token, f"review/{task['task']}", REVIEW)
            acknowledged["reviews"].append(task["record"]["id"])
        if seat := insist(team, token, f"audits/{audit}/next"):
            insist(team, token, f"audits/{audit}/seats/{seat['seat']}", {"verdict": "correct"})
            acknowledged["verdicts"].append(seat["seat"])
        if not task and not seat:
            return


def kill_the_web_server(team, postgres):
    team.site.server.kill()
    team.site.server.wait()
    team.site.serve("--port", urlsplit(team.site.url).port)


def restart_postgres(team, postgres):
    postgres.crash()
    assert requests.get(f"{team.site.url}/healthz", timeout=60).status_code == 200
    assert requests.get(f"{team.site.url}/readyz", timeout=60).status_code == 503
    assert team.send("GET", "jobs").status_code == 503
    time.sleep(0.5)
    postgres.start()


@pytest.mark.parametrize("fault", [kill_the_web_server, restart_postgres])
def test_no_acknowledged_work_is_lost_or_doubled(team, postgres, annotators, fault):
    team.result(team.upload(10, PLANTS, reviewed=True))
    audit = fault.__name__
    team.site.run("audit", "create", audit, "--sample", "interests=all")
    team.result(team.upload(10 + RECORDS))
    acknowledged = {"reviews": [], "verdicts": []}

    with ThreadPoolExecutor() as pool:
        people = [
            pool.submit(review_and_judge, team, each, audit, acknowledged) for each in annotators
        ]
        wait_until(lambda: len(acknowledged["verdicts"]) >= 4)
        fault(team, postgres)
        for person in people:
            person.result()

    reviews = team.sql("SELECT record_id FROM annotations_change WHERE user_id IS NOT NULL")
    assert sorted(id for (id,) in reviews) == sorted(acknowledged["reviews"])
    assert len(set(reviews)) == RECORDS
    verdicts = team.sql("SELECT id FROM audits_seat WHERE verdict = 'correct'")
    assert sorted(id for (id,) in verdicts) == sorted(acknowledged["verdicts"])
    assert len(verdicts) == 3 * 10
    # The worker was never restarted.
    assert team.result(team.upload(11 + RECORDS))["created"] == 1
