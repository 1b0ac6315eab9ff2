"""A site as a team runs it, with a web server and a Celery worker, driven through its API."""

import json
from contextlib import contextmanager

import psycopg
import requests

from tests import factories
from tests.site import wait_until

PLANTS = {"others": {"Interests": {"estimate": "Houseplants", "hardness": 1, "certainty": 4}}}


def dataset_files(count, label=None):
    """A file in the paper's format and its images, as an upload names them."""
    rows = (
        {
            "datapoint": {"image_id": f"r{n}", "image_url": f"{n % 10}.jpg", "source": "Shelves"},
            "utility_gh": {"question": f"What color is tile {n}?", "answers": ["Orange"]},
            **({"label": label} if label else {}),
        }
        for n in range(count)
    )
    images = {f"{n}.jpg": factories.jpeg(n) for n in range(min(count, 10))}
    return {"dataset.jsonl": "\n".join(map(json.dumps, rows)).encode(), **images}


class Team:
    def __init__(self, site):
        self.site = site
        self.admin = self.add("admin", "admin")
        site.serve()

    def add(self, name, role):
        return self.site.run("user", "add", name, "--role", role)["token"]

    def start_worker(self):
        self.worker = self.site.start("worker")
        self.worker.stdout.readline()

    def kill_worker(self):
        self.worker.kill()
        self.worker.wait()

    def send(self, method, path, token=None, **request):
        url = f"{self.site.url}/api/v1/datasets/main/{path}"
        headers = {"Authorization": f"Token {token or self.admin}"}
        return requests.request(method, url, headers=headers, timeout=90, **request)

    def call(self, method, path, token=None, **request):
        reply = self.send(method, path, token, **request)
        assert reply.ok, reply.text
        return reply.json() if reply.content else None

    def upload(self, count, label=None, reviewed=False):
        files = [("files", each) for each in dataset_files(count, label).items()]
        return self.call("POST", "imports", files=files, data={"reviewed": reviewed})["job"]

    def ended(self, job_id):
        def job_if_ended():
            job = self.call("GET", f"jobs/{job_id}")
            return job["state"] not in ("queued", "running") and job

        return wait_until(job_if_ended)

    def result(self, job_id):
        job = self.ended(job_id)
        assert job["state"] == "done", job["error"]
        return job["result"]

    def sql(self, statement):
        with self._connect() as database:
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def count(self, rows):
        return self.sql(f"SELECT count(*) FROM {rows}")[0][0]

    def before(self, write, when, action):
        """Have the database do `action` before a write, such as "INSERT ON a_table"."""
        self.sql(
            f"CREATE FUNCTION fault() RETURNS trigger AS $$ BEGIN {action}; RETURN NEW; END $$ "
            f"LANGUAGE plpgsql; CREATE TRIGGER fault BEFORE {write} FOR EACH ROW WHEN ({when}) "
            "EXECUTE FUNCTION fault()"
        )

    @contextmanager
    def stalling(self, write, when):
        """Hold up whoever makes this write. Yields a function that waits until someone does."""
        self.before(write, when, "PERFORM pg_advisory_xact_lock(1)")
        with self._connect() as database:
            database.execute("SELECT pg_advisory_lock(1)")
            waiters = "pg_locks WHERE locktype = 'advisory' AND NOT granted"
            yield lambda: wait_until(lambda: self.count(waiters))

    def _connect(self):
        return psycopg.connect(self.site.env["DATABASE_URL"], autocommit=True)
