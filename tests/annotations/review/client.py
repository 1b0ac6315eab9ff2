"""The review API as a script uses it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from annotations.labelling import check
from annotations.models import Proposal, Task
from annotations.review.offers import own_utility
from tests import factories

API = "/api/v1/datasets/main/"


class ReviewClient:
    def __init__(self, client):
        self.client = client

    def post(self, path, body=None, status=200):
        reply = self.client.post(f"{API}review/{path}", body)
        assert reply.status_code == status, reply.content
        return reply.json() if reply.content else None

    def refused(self, path, body):
        """The fields and codes of a 400."""
        return [(each["field"], each["code"]) for each in self.post(path, body, 400)["errors"]]

    def get(self, path):
        return self.client.get(f"{API}review/{path}").json()

    def next(self, query=""):
        reply = self.client.post(f"{API}review/next{query}")
        assert reply.status_code in (200, 204), reply.content
        return reply.json() if reply.content else None

    def review_next(self, **labels):
        task = self.next()
        self.post(task["task"], factories.review_body(**labels))
        return task


def propose(record, model="small-vlm", **labels):
    """Both agents' proposals, cleaned as a run stores them."""
    checked = check(record, factories.review_body(**labels), {})
    for agent, content in (("utility", own_utility(record)), ("privacy", checked.labels)):
        Proposal.objects.create(
            record=record, agent=agent, model=model, prompt_version="1", content=content
        )
    record.tasks.update(proposed=True)
    return record


def expire_leases():
    Task.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


def at_once(calls):
    """Start every call at the same moment, each on a connection of its own."""
    start = threading.Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))
