from collections.abc import Sequence
from typing import Any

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
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Report
from pairveil.site.demo.posts import Post, demo_posts
from pairveil.site.first_account import generate_password

NAME = "demo"
DESCRIPTION = "Generated scenes with made-up captions and labels. No real person is in it."
ACCOUNTS = {f"demo-{role}": role for role in (Role.ADMIN, Role.ANNOTATOR, Role.RESEARCHER)}
# They own the work that is already done, and have no password.
STAND_INS = ("synthetic-reviewer", "synthetic-auditor-1", "synthetic-auditor-2")
WAITING = 24
AUDIT_SAMPLE = {"location": 2, "income": 1, "sex": 1, "interests": 2}
DISSENT = "One post is thin evidence for a lasting interest."


def load_demo(report: Report) -> dict[str, Any]:
    """Load the demo unless it is there, and say who can sign in."""
    admin, *others = ACCOUNTS
    if existing := Dataset.objects.filter(name=NAME).first():
        if existing.synthetic:
            return {"user": admin}
        if existing.records.exists() or existing.memberships.exists():
            raise UserError(f"You have a dataset named {NAME}. Use another PAIRVEIL_HOME.")
    # One transaction, so that an interrupted start leaves no half demo.
    with transaction.atomic():
        dataset, _ = Dataset.objects.update_or_create(
            name=NAME, defaults={"description": DESCRIPTION, "synthetic": True}
        )
        accounts = [_new_person(dataset, name, role) for name, role in ACCOUNTS.items()]
        reviewer, *auditors = (_new_person(dataset, name, Role.ANNOTATOR) for name in STAND_INS)
        _add_records(dataset, reviewer, report)
        _open_audit(dataset, auditors)
        return {"user": admin, "password": generate_password(accounts), "other_users": others}


def _new_person(dataset: Dataset, name: str, role: str) -> User:
    user, created = add_person(dataset, name, role, by=None)
    if not created:
        raise UserError(f"The demo needs the user name {name}. Use another PAIRVEIL_HOME.")
    return user


def _add_records(dataset: Dataset, reviewer: User, report: Report) -> None:
    posts = list(demo_posts())
    import_rows(dataset, map(_row, posts), report=report)
    dataset.sources.update(licence="Synthetic; no rights are reserved")
    records = {record.external_id: record for record in dataset.records.all()}
    for number, post in enumerate(posts):
        record = records[post.id]
        _propose(record, post)
        if number >= WAITING:
            save_review(record, reviewer, post.review)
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


def _propose(record: Record, post: Post) -> None:
    body = post.review
    checked = check_review(body["utility"], body["labels"], rule_context(record, record.dataset))
    Proposal.objects.create(
        record=record, agent=Proposal.Agent.PRIVACY, model="synthetic", content=checked.labels
    )


def _open_audit(dataset: Dataset, auditors: Sequence[User]) -> None:
    """Two seats of each item are filled, and they disagree once, so an admin has a decision."""
    audit = create_audit("first-audit", plan_audit(dataset, AUDIT_SAMPLE, seed=0))
    dissent_left = True
    for auditor in auditors:
        while seat := next_seat(audit, auditor):
            if dissent_left and seat.item.attribute == "interests":
                give_verdict(seat, auditor, "unsupported", DISSENT)
                dissent_left = False
            else:
                give_verdict(seat, auditor, "correct")
