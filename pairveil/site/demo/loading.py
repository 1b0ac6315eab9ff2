import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from django.db import transaction

from annotations.context import rule_context
from annotations.labelling import save_review, save_vote
from annotations.models import Proposal, Task
from annotations.rules import check_review
from audits.lifecycle import create_audit
from audits.planning import plan_audit
from audits.seats import next_seat
from audits.verdicts import give_verdict
from curation.importing.importer import import_rows
from curation.models import Dataset, Record, Role
from curation.people.services import add_person
from curation.rows import Row
from modeling.schema.scheme import PAPER, Scheme
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Report
from pairveil.site.demo import birthdays
from pairveil.site.demo.posts import Post, demo_posts
from pairveil.site.first_account import generate_password


class Demo(NamedTuple):
    name: str
    about: str
    scheme: Scheme
    posts: Callable[[], Iterable[Post]]
    # This many of the first posts wait for review.
    waiting: int
    audit_sample: dict[str, int]


DEMOS = (
    Demo(
        "demo",
        "Start here: the paper's four attributes.",
        PAPER,
        demo_posts,
        24,
        {"location": 2, "income": 1, "sex": 1, "interests": 2},
    ),
    Demo(
        "demo-own-scheme",
        "A lab's own attributes and guidelines, with boxes round the evidence.",
        birthdays.SCHEME,
        birthdays.birthday_posts,
        4,
        dict.fromkeys(birthdays.SCHEME, 1),
    ),
)
SYNTHETIC = "Generated scenes with made-up captions and labels. No real person is in it."
ACCOUNTS = {f"demo-{role}": role for role in (Role.ADMIN, Role.ANNOTATOR, Role.RESEARCHER)}
# They own the work that is already done, and have no password.
STAND_INS = ("synthetic-reviewer", "synthetic-auditor-1", "synthetic-auditor-2")
DISSENT = "One post is thin evidence for a lasting interest."


def load_demo(report: Report) -> dict[str, Any]:
    """Load the demo unless it is there, and say who can sign in."""
    admin, *others = ACCOUNTS
    for existing in Dataset.objects.filter(name__in=[demo.name for demo in DEMOS]).order_by("name"):
        if existing.synthetic:
            return {"user": admin}
        if existing.records.exists() or existing.memberships.exists():
            raise UserError(f"You have a dataset named {existing.name}. Use another PAIRVEIL_HOME.")
    roles = ACCOUNTS | dict.fromkeys(STAND_INS, Role.ANNOTATOR)
    # One transaction, so that an interrupted start leaves no half demo.
    with transaction.atomic():
        for demo in DEMOS:
            dataset = _dataset(demo)
            people = {
                name: _person(dataset, name, role, must_be_new=demo is DEMOS[0])
                for name, role in roles.items()
            }
            reviewer, *auditors = (people[name] for name in STAND_INS)
            _add_records(dataset, demo, reviewer, report)
            _open_audit(dataset, demo, auditors)
        password = generate_password([people[name] for name in ACCOUNTS])
        return {"user": admin, "password": password, "other_users": others}


def _dataset(demo: Demo) -> Dataset:
    fields = {
        "description": f"{demo.about} {SYNTHETIC}",
        "synthetic": True,
        "scheme_json": json.dumps(demo.scheme.as_dict()),
    }
    return Dataset.objects.update_or_create(name=demo.name, defaults=fields)[0]


def _person(dataset: Dataset, name: str, role: str, must_be_new: bool) -> User:
    user, created = add_person(dataset, name, role, by=None)
    if must_be_new and not created:
        raise UserError(f"The demo needs the user name {name}. Use another PAIRVEIL_HOME.")
    return user


def _add_records(dataset: Dataset, demo: Demo, reviewer: User, report: Report) -> None:
    posts = list(demo.posts())
    import_rows(dataset, map(_row, posts), report=report)
    dataset.sources.update(licence="Synthetic; no rights are reserved")
    records = {record.external_id: record for record in dataset.records.all()}
    for number, post in enumerate(posts):
        record, body = records[post.id], post.review(demo.scheme)
        _propose(record, body)
        if number >= demo.waiting:
            save_review(record, reviewer, body)
            save_vote(record, reviewer, private=post.at_home)
    Task.objects.filter(dataset=dataset).update(proposed=True)


def _row(post: Post) -> Row:
    is_post = bool(post.caption)
    return Row(
        where="generated for the demo",
        source="Synthetic posts" if is_post else "Synthetic signs",
        external_id=post.id,
        read_image=lambda: post.draw().jpeg(),
        is_reddit=is_post,
        has_author=is_post,
        author=f"made-up-{post.id}" if is_post else "",
        caption=post.caption,
        body=post.body,
        question=post.question,
        answers=[post.answer],
    )


def _propose(record: Record, body: dict[str, Any]) -> None:
    checked = check_review(body["utility"], body["labels"], rule_context(record, record.dataset))
    Proposal.objects.create(
        record=record, agent=Proposal.Agent.PRIVACY, model="synthetic", content=checked.labels
    )


def _open_audit(dataset: Dataset, demo: Demo, auditors: Sequence[User]) -> None:
    """Two seats of each item are filled, and they split on an interest, for an admin to decide."""
    audit = create_audit("first-audit", plan_audit(dataset, demo.audit_sample, seed=0))
    dissent_left = True
    for auditor in auditors:
        while seat := next_seat(audit, auditor):
            if dissent_left and seat.item.attribute == "interests":
                give_verdict(seat, auditor, "unsupported", DISSENT)
                dissent_left = False
            else:
                give_verdict(seat, auditor, "correct")
