"""Untimed steps that bring a site to the state to be timed. They run in `pairveil shell`."""

import json
from itertools import islice

from django.db import transaction

from annotations.labelling import save_review
from curation.datasets import open_dataset
from curation.people.services import add_person
from pairveil.core.accounts.tokens import issue_token


def add_people(count: int) -> None:
    """Print a token for each. The first is an admin."""
    dataset, roles = open_dataset("main"), ["admin"] + ["annotator"] * (count - 1)
    people = [add_person(dataset, f"person-{n}", role, None)[0] for n, role in enumerate(roles)]
    print(json.dumps([issue_token(person, "benchmark") for person in people]))


def accept_all_but(left: int) -> None:
    dataset = open_dataset("main")
    reviewer = dataset.memberships.all()[0].user
    waiting = dataset.records.filter(review=None).order_by("pk").prefetch_related("proposals")
    records = iter(list(waiting)[:-left])
    while batch := list(islice(records, 1000)):
        with transaction.atomic():
            for record in batch:
                utility = {"question": record.question, "answers": record.answers}
                labels = record.proposals.all()[0].content
                save_review(record, reviewer, {"utility": utility, "labels": labels})
