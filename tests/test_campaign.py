"""A simulated campaign of twelve, through the API: one is careless, and some leaks go unseen."""

import random
import re

import pytest

from annotations.models import Change, Label
from tests import factories
from tests.annotations.review.client import API, ReviewClient
from tests.factories import INTERESTS, LOCATION

RECORDS, PRACTICE, CARELESS = 150, 2, "annotator-07"
EMPTY = {"state": "empty"}


class Campaign:
    """Half of the records name a place. On the `unseen` ones, every reviewer overlooks it."""

    def __init__(self, dataset, api, records=RECORDS):
        self.draw = random.Random(0)
        self.boss = factories.person(dataset, "admin", "admin")
        self.people = [
            factories.person(dataset, f"annotator-{n:02}", "annotator") for n in range(12)
        ]
        self.admin, self.team = api(self.boss), {each.username: api(each) for each in self.people}
        self.ids = [f"post-{number}" for number in range(records)]
        for name in self.ids:
            factories.record(dataset, external_id=name)
        self.placed = set(self.draw.sample(self.ids, records // 2))
        self.unseen = set(self.draw.sample(sorted(self.placed), records // 15))
        self.submitted = dict.fromkeys(self.team, 0)

    def call(self, method, path, body=None, client=None):
        reply = getattr(client or self.admin, method)(API + path, body)
        assert reply.status_code < 300, reply.content
        return reply.json() if reply.content else None

    def careful(self, source_id):
        is_seen = source_id in self.placed - self.unseen
        return factories.review_body(interests=INTERESTS, location=LOCATION if is_seen else EMPTY)

    def propose(self):
        """The model finds two places in three."""
        rows = [{"id": name, "labels": self.careful(name)["labels"]} for name in self.ids]
        for row in rows[::3]:
            row["labels"]["location"] = EMPTY
        body = {"model": "simulated", "source": "Reddit", "proposals": rows}
        assert self.call("post", "proposals/batch", body)["created"] == len(rows)

    def set_practice(self):
        for _ in range(PRACTICE):
            task = self.call("post", "review/next")
            self.call("post", f"review/{task['task']}", self.careful(task["record"]["source_id"]))
            why = {"explanation": "The shelf is full of plants."}
            self.call("put", f"practice/records/{task['record']['id']}", why)
        self.call("patch", "practice", {"required": True})

    def review(self, names):
        """In turns, until nobody is given a record. The careless one submits what is shown."""
        while names:
            names = [name for name in self.draw.sample(names, len(names)) if self._review_one(name)]

    def _review_one(self, name):
        client = ReviewClient(self.team[name])
        if not (task := client.next()):
            return False
        is_live = task["kind"] != "practice"
        body = self.careful(task["record"]["source_id"])
        client.post(task["task"], task["form"] if is_live and name == CARELESS else body)
        self.submitted[name] += is_live
        return True

    def settle(self):
        for each in self.call("get", "disagreements?page_size=500")["results"]:
            self.call(
                "post", f"disagreements/{each['id']}", self.careful(each["record"]["source_id"])
            )

    def audit_empty_places(self, size):
        self.call("post", "audits", {"name": "misses", "empty": {"location": size}})
        judges = [client for name, client in self.team.items() if name != CARELESS]
        while judges:
            judges = [client for client in judges if self._judge_one(client)]
        return self.call("get", "audits/misses/report")["missed"]["location"]

    def _judge_one(self, client):
        if seat := self.call("post", "audits/misses/next", client=client):
            verdict = "incorrect" if seat["record"]["source_id"] in self.placed else "correct"
            self.call("post", f"audits/misses/seats/{seat['seat']}", {"verdict": verdict}, client)
        return bool(seat)

    def without_a_place(self):
        labelled = Label.objects.filter(attribute="location", state="concrete")
        return set(self.ids) - set(labelled.values_list("record__external_id", flat=True))


def first_name_under(heading, page):
    return re.search(r"annotator-\d\d", page.text.partition(heading)[2]).group()


# Checks and second reviews are drawn from the site's key and the rows' ids, so both are fixed.
@pytest.mark.django_db(transaction=True, reset_sequences=True)
def test_the_careless_one_is_found_the_misses_are_estimated_and_the_work_is_recalled(
    dataset, api, pages, settings
):
    settings.SECRET_KEY = "a key for the simulated campaign"
    random.seed(0)  # which record a check is made from
    campaign = Campaign(dataset, api)
    call, everyone, page = campaign.call, list(campaign.team), pages(campaign.boss).get
    campaign.propose()
    campaign.set_practice()
    call("patch", "settings", {"reviews_per_record": 2, "independent_share": 0.4})
    call("patch", "quality/shares", {"check_share": 0.25})
    call("post", "assignments/share", {"people": everyone})
    campaign.review(everyone)
    assert call("get", "forecast")["reviews_left"] == 0

    caught = {row["name"]: row["caught"] for row in call("get", "quality")["reviewers"]}
    assert caught.pop(CARELESS)["value"] == 0
    assert {rate["value"] for rate in caught.values() if rate} == {1}
    assert first_name_under("<h2>Reviewers", page("/d/main/quality/")) == CARELESS
    assert first_name_under("<main", page("/d/main/agreement/")) == CARELESS
    campaign.settle()

    empty = campaign.without_a_place()
    missed = campaign.audit_empty_places(50)
    assert (missed["empty"], missed["audited"]) == (len(empty), 50)
    low, high = missed["interval"]
    assert 0 < low < len(empty & campaign.placed) / len(empty) < high
    assert f"{missed['error_rate']:.2%}" in page("/d/main/audits/misses/").text

    paid = {name: row["reviews"] for name, row in call("get", "work")["people"].items()}
    assert campaign.submitted.items() <= paid.items()
    theirs = Change.objects.filter(user__username=CARELESS)
    history = set(theirs.values_list("pk", flat=True))
    found = call("get", f"recall?reviewer={CARELESS}")["records"]
    assert call("post", "recall", {"reviewer": CARELESS})["reopened"] == found > 0
    campaign.review([name for name in everyone if name != CARELESS])
    campaign.settle()
    assert campaign.without_a_place() & campaign.placed == campaign.unseen
    assert history and history <= set(theirs.values_list("pk", flat=True))
    assert call("get", "work")["people"][CARELESS]["reviews"] == paid[CARELESS]
