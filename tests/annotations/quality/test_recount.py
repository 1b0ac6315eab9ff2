"""The quality page against a plain recount of what people saw and did, in a random history."""

import random
import statistics
from collections import Counter, defaultdict
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.urls import reverse
from django.utils import timezone

from annotations.quality import planting
from annotations.quality.shares import set_shares
from curation.erasure.services import erase_records
from tests import factories
from tests.annotations.review.client import API, expire_leases, propose
from tests.factories import INTERESTS, review_body

PARTS = ("utility", "location", "income", "sex", "interests")
PLACES = ("Leeds, England, UK", "Lyon, France", None)
HOBBIES = ("Cacti", "Baking", None)


def answers_of(labels):
    """Each attribute's answer and certainty."""
    return {name: (each.get("value"), each.get("certainty")) for name, each in labels.items()}


class History:
    """It keeps its own books, from the API's replies alone."""

    def __init__(self, seed, dataset, clients, admin):
        self.dice, self.dataset, self.clients, self.admin = (
            random.Random(seed),
            dataset,
            clients,
            admin,
        )
        self.now = timezone.now()
        self.records = {each.pk: each for each in (factories.record(dataset) for _ in range(45))}
        self.proposals, self.settled, self.excluded = {}, {}, set()
        self.began, self.drafts = {}, {}
        # By person and record.
        self.firsts, self.checks = {}, {}

    def labels(self):
        chosen = {"location": self.dice.choice(PLACES), "interests": self.dice.choice(HOBBIES)}
        certainty = self.dice.choice((4, 5, 5))
        return {
            name: INTERESTS | {"value": value, "certainty": certainty}
            for name, value in chosen.items()
            if value
        }

    def propose(self, who):
        record, model = self.dice.choice(list(self.records)), self.dice.choice("ab")
        labels = self.labels()
        propose(self.records[record], model, **labels)
        self.proposals[record] = (model, answers_of(review_body(**labels)["labels"]))

    def take(self, who):
        """The task in hand, and the proposal that its form was made from or that was hidden."""
        task = self.clients[who].next()
        if task is None:
            return None, None
        record = task["record"]["id"]
        self.began.setdefault(task["task"], self.now)
        if task["kind"] == "first" and record in self.settled:
            self.checks[who, record] = SimpleNamespace(
                met=False,
                answer=None,
                truth=self.truth(who, record),
                shown=answers_of(task["form"]["labels"]),
            )
        return task, self.drafts.get((who, record), self.proposals.get(record))

    def truth(self, who, record):
        earlier = self.checks.get((who, record))
        return earlier.truth if earlier else self.settled[record]

    def draft(self, who):
        task, proposal = self.take(who)
        if task:
            body = review_body(interests=INTERESTS | {"note": "unfinished"})
            self.clients[who].post(f"{task['task']}/check", body)
            self.drafts[who, task["record"]["id"]] = proposal

    def review(self, who):
        task, proposal = self.take(who)
        if not task:
            return
        record, reviewer = task["record"]["id"], self.clients[who]
        self.now += timedelta(seconds=self.dice.randint(1, 9))
        ending = self.dice.choice(["submit"] * 7 + ["skip", "flag", "exclude"])
        check = self.checks.get((who, record)) if task["kind"] == "first" else None
        if ending == "submit":
            self.save(who, task, check)
        else:
            reviewer.post(f"{task['task']}/{ending}", {"reason": "corrupt_image"})
        if check:
            check.met, check.skipped = True, ending == "skip"
        elif ending == "exclude":
            self.excluded.add(record)
        if not check and task["kind"] == "first" and ending in ("submit", "exclude"):
            seconds = (self.now - self.began[task["task"]]).total_seconds()
            self.firsts[who, record] = SimpleNamespace(
                proposal=proposal,
                shown=task["proposal"] is not None,
                answer=self.settled.get(record),
                seconds=seconds if ending == "submit" else None,
            )

    def save(self, who, task, check):
        record = task["record"]["id"]
        bodies = [task["form"], review_body(**self.labels())]
        if check:
            true = {
                name: INTERESTS | {"value": value}
                for name, (value, _) in check.truth.items()
                if value
            }
            bodies.append(review_body(**true))
        body = self.dice.choice(bodies)
        self.clients[who].post(task["task"], body)
        if check:
            check.answer = answers_of(body["labels"])
            return
        self.settled[record] = answers_of(body["labels"])
        self.excluded.discard(record)
        if first := self.firsts.get((who, record)):
            first.answer = self.settled[record]

    def go_back(self, who):
        reviewer = self.clients[who]
        for each in reviewer.get("recent")["results"][:1]:
            opened = reviewer.client.post(f"{API}review/open", {"record": each["record"]})
            if opened.status_code == 200 and opened.json()["kind"] == "amendment":
                self.save(who, opened.json(), self.checks.get((who, each["record"])))

    def unskip(self, who):
        self.clients[who].post("unskip", status=204)
        for (person, _), check in self.checks.items():
            check.met &= not (person == who and getattr(check, "skipped", False))

    def dismiss_flags(self, who):
        for flag in self.admin.get("flags")["results"]:
            self.admin.post(f"flags/{flag['id']}/resolve", {}, status=204)

    def lose_leases(self, who):
        expire_leases()

    def erase(self, who):
        record = self.dice.choice(list(self.records))
        erase_records(self.dataset, [self.records.pop(record).pk])
        for book in (self.firsts, self.checks):
            for key in [key for key in book if key[1] == record]:
                del book[key]

    def recount(self):
        verdicts, agreement = defaultdict(Counter), defaultdict(list)
        for (_, record), first in self.firsts.items():
            if not first.proposal or not first.answer or record in self.excluded:
                continue
            model, proposed = first.proposal
            same = {name: proposed[name][0] == first.answer[name][0] for name in proposed}
            for name, agrees in (same | {"all four": all(same.values())}).items():
                agreement[name, "shown" if first.shown else "hidden"].append(agrees)
            for name in PARTS if first.shown else ():
                is_as_proposed = proposed.get(name) == first.answer.get(name)
                verdict = "accepted" if is_as_proposed else "edited" if same[name] else "rejected"
                verdicts[model, name][verdict] += 1
        return (
            dict(verdicts),
            {key: (sum(each), len(each)) for key, each in agreement.items()},
            {who: self.recount_person(who) for who in self.clients},
        )

    def recount_person(self, who):
        firsts = [each for (person, _), each in self.firsts.items() if person == who]
        seconds = [each.seconds for each in firsts if each.seconds is not None]
        met = [each for (person, _), each in self.checks.items() if person == who and each.met]
        caught = sum(
            each.answer[name][0] == true[0]
            for each in met
            for name, true in each.truth.items()
            if each.answer and each.shown[name][0] != true[0]
        )
        passed_on = sum(not each.answer for each in met)
        return len(seconds), statistics.median(seconds), (caught, len(met)), passed_on


def fraction(rate):
    return (rate["hits"], rate["trials"]) if rate else (0, 0)


@pytest.mark.parametrize("seed", range(2))
def test_the_quality_page_equals_a_recount(
    reviewer, pages, cast, dataset, monkeypatch, settings, seed
):
    settings.SECRET_KEY = f"the key draws the checks, so it is seeded too: {seed}"
    clients = {each.username: reviewer(each) for each in cast.auditors}
    history = History(seed, dataset, clients, reviewer(cast.admin))
    monkeypatch.setattr(timezone, "now", lambda: history.now)
    monkeypatch.setattr(planting, "random", random.Random(seed))
    set_shares(dataset, hidden_share=0.3, check_share=0.4)
    weights = {"review": 14, "propose": 8, "draft": 4, "go_back": 4, "unskip": 1}
    weights |= {"dismiss_flags": 1, "lose_leases": 1, "erase": 0.3}
    for action in ["propose"] * 25 + history.dice.choices(list(weights), weights.values(), k=170):
        history.now += timedelta(seconds=1)
        getattr(history, action)(history.dice.choice(list(clients)))

    figures = history.admin.client.get(f"{API}quality").json()
    verdicts, agreement, people = history.recount()
    assert verdicts == {
        (row["model"], row["attribute"]): Counter(
            {name: row[name]["hits"] for name in ("accepted", "edited", "rejected")}
        )
        for row in figures["proposals"]
    }
    assert agreement == {
        (row["attribute"], side): fraction(row[side])
        for row in figures["agreement"]
        for side in ("shown", "hidden")
        if row[side]
    }
    assert people == {
        row["name"]: (
            row["reviews"],
            row["seconds"]["value"],
            fraction(row["caught"]),
            row["passed_on"],
        )
        for row in figures["reviewers"]
    }
    assert verdicts and history.checks
    page = " ".join(pages(cast.admin).get(reverse("quality:index", args=["main"])).text.split())
    for _, _, (_, met), passed_on in people.values():
        assert f'<td class="num">{met}</td> <td class="num">{passed_on}</td>' in page
