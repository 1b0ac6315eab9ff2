"""The audit's report against a plain recount of a random history."""

import random
from collections import Counter, defaultdict
from types import SimpleNamespace

import pytest

from annotations import labelling
from annotations.models import Label
from audits import lifecycle, planning, seats, verdicts
from audits.report import audit_report
from curation.erasure.services import erase_records
from tests import factories
from tests.factories import INTERESTS, review_body

VALUES = {"location": ("Leeds, UK", "Lyon, France"), "interests": ("Cacti", "Baking")}
VERDICTS = ("correct", "incorrect", "incorrect", "incorrect", "unsupported")


class History:
    """It keeps its own books. A label is its value and certainty, keyed by record and attribute."""

    def __init__(self, seed, dataset, cast):
        self.dice, self.dataset, self.admin = random.Random(seed), dataset, cast.admin
        self.people = [cast.annotator, cast.admin, *cast.auditors]
        # The sample depends on the ids, so they must not depend on which tests ran before.
        records = [factories.record(dataset, external_id=f"r{n}") for n in range(1, 15)]
        self.records = {each.pk: each for each in records}
        self.labels, self.excluded = {}, set()
        self.writers, self.rejected, self.waiting = defaultdict(set), set(), {}
        for record in self.records:
            self.write(cast.annotator, record, {name: self.label(name) for name in VALUES})
        plan = planning.plan_audit(dataset, {"location": 8, "interests": "all"}, seed=seed)
        self.audit = lifecycle.create_audit("first", plan)
        self.items = {
            each.pk: SimpleNamespace(
                key=(key := (each.record_id, each.attribute)),
                label=self.labels[key],
                votes={},
                final=None,
                sent_back=False,
            )
            for each in self.audit.items.all()
        }

    def label(self, name):
        return self.dice.choice(VALUES[name]), self.dice.choice((4, 5))

    def write(self, user, record, labels):
        parts = {
            name: INTERESTS | {"value": value, "certainty": certainty}
            for name, (value, certainty) in labels.items()
        }
        labelling.save_review(self.records[record], user, review_body(**parts))
        self.excluded.discard(record)
        for name, label in labels.items():
            key, answer = (record, name), (record, name, label[0])
            before, self.labels[key] = self.labels.get(key), label
            is_open = key in self.waiting or not before or before[0] != label[0]
            self.waiting.pop(key, None)
            if is_open and answer in self.rejected and user in self.writers[answer]:
                self.waiting[key] = "kept"
            if label != before:
                self.writers[answer].add(user)

    def review(self):
        waiting = [record for record, _ in self.waiting]
        record = self.dice.choice(waiting * 6 + list(self.records))
        labels = {
            name: self.dice.choice([self.labels[record, name], self.label(name)]) for name in VALUES
        }
        self.write(self.dice.choice(self.people[:2]), record, labels)

    def judge(self):
        person = self.dice.choice(self.people)
        if not (seat := seats.next_seat(self.audit, person)):
            return
        if self.dice.random() < 0.1:
            return seats.skip(seat, person)
        item, verdict = self.items[seat.item_id], self.dice.choice(VERDICTS)
        if len(item.votes) < 2 and self.dice.random() < 0.2:
            verdicts.give_verdict(seat, person, self.dice.choice(VERDICTS))
        verdicts.give_verdict(seat, person, verdict, revise=True)
        item.votes[person.username] = verdict
        if list(item.votes.values()) == [verdict] * 3:
            self.settle(item, verdict)

    def decide(self):
        for pk, item in self.items.items():
            if len(item.votes) == 3 and not item.final and item.key[0] in self.records:
                verdict = self.dice.choice(VERDICTS)
                verdicts.decide(self.audit.items.get(pk=pk), self.admin, verdict)
                return self.settle(item, verdict)

    def settle(self, item, verdict):
        item.final = verdict
        if verdict != "correct" and self.labels[item.key] == item.label:
            item.sent_back, self.waiting[item.key] = True, "awaiting_correction"
            self.rejected.add((*item.key, item.label[0]))

    def exclude(self):
        record = self.dice.choice(list(self.records))
        labelling.exclude(self.records[record], self.admin, "corrupt_image")
        self.excluded.add(record)

    def erase(self):
        record = self.records.pop(self.dice.choice(list(self.records))).pk
        erase_records(self.dataset, [record])
        self.waiting = {key: why for key, why in self.waiting.items() if key[0] != record}

    def fate(self, item):
        record, now = item.key[0], self.labels[item.key]
        if record not in self.records or record in self.excluded:
            return "excluded" if record in self.records else "erased"
        if not item.sent_back:
            return "edited" if now != item.label else None
        return self.waiting.get(item.key, "kept") if now[0] == item.label[0] else "corrected"

    def rates(self, *names):
        items = [each for each in self.items.values() if each.key[1] in names]
        finals = [each.final for each in items if each.final]
        errors = len(finals) - finals.count("correct")
        alike = [len(set(each.votes.values())) == 1 for each in items if len(each.votes) == 3]
        return {
            "annotations": 14 * len(names),
            "sampled": len(items),
            "audited": len(finals),
            "errors": errors,
            "unsupported": finals.count("unsupported"),
            "error_rate": errors / len(finals) if finals else None,
            "judged": len(alike),
            "unanimous": sum(alike) / len(alike) if alike else None,
        }

    def auditors(self):
        rows = defaultdict(Counter)
        for item in self.items.values():
            for name, vote in item.votes.items() if item.final else ():
                rows[name].update(
                    verdicts=1,
                    matched=vote == item.final,
                    missed_errors=vote == "correct" != item.final,
                    false_alarms=vote != "correct" == item.final,
                )
        return [
            {"name": name, **row, "agreement": row["matched"] / row["verdicts"]}
            for name, row in sorted(rows.items())
        ]

    def state(self, item):
        if item.final or item.key[0] not in self.records:
            return "settled" if item.final else "withdrawn"
        return "split" if len(item.votes) == 3 else "open"


def compare(history):
    report, items = audit_report(history.audit), history.items.values()
    rows = [(report["attributes"][name], history.rates(name)) for name in VALUES]
    for row, counted in (*rows, (report["total"], history.rates(*VALUES))):
        assert {key: row[key] for key in counted} == pytest.approx(counted)
    rated = [counted["error_rate"] for _, counted in rows if counted["audited"]]
    weighted = sum(rated) / len(rated) if rated else None
    assert report["total"]["weighted_error_rate"] == pytest.approx(weighted)
    assert report["auditors"] == history.auditors()
    states = Counter(map(history.state, items))
    assert all(report["progress"][state] == count for state, count in states.items())
    assert Counter(report["changes"]) == Counter(filter(None, map(history.fate, items)))
    kept = [each.key for each in items if history.fate(each) == "kept"]
    assert report["kept_as_targets"] == len(set(kept) - history.waiting.keys())
    waiting = Label.objects.filter(awaits_correction=True).values_list("record", "attribute")
    assert set(waiting) == history.waiting.keys()
    return {fate for fate, count in report["changes"].items() if count}


@pytest.mark.parametrize("seed", range(2))
def test_the_report_equals_a_recount(dataset, cast, seed):
    history, fates = History(seed, dataset, cast), set()
    weights = {"judge": 20, "decide": 6, "review": 7, "exclude": 0.7, "erase": 0.4}
    for step, action in enumerate(history.dice.choices(list(weights), weights.values(), k=151)):
        getattr(history, action)()
        if step % 10 == 0:
            fates |= compare(history)
    assert fates >= {"awaiting_correction", "corrected", "kept", "edited"}
