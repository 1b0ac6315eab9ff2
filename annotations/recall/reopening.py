"""Send reviewed records back to the queue as unreviewed ones.

Their labels move to the history, so whatever counts, exports, samples or plants labels needs
to know nothing of a recall.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.template.defaultfilters import pluralize

from annotations.browse import search
from annotations.browse.filters import matching
from annotations.browse.work import standing_opinions
from annotations.cases import blindness
from annotations.independent import seats
from annotations.independent.opinions import EXCLUDED_AT_ONCE
from annotations.models import Change, Claim, Label, Notice, Opinion, Proposal, Review, Task, Vote
from annotations.schemes import versions
from curation.access import active_labellers
from curation.importing.bulk import insert
from curation.models import Dataset, Record, Role
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, UserError

BATCH = 900
MAX_REASON = 500

Chosen = Mapping[str, Any]


@dataclass(frozen=True)
class Preview:
    records: int
    labels: int
    # Of `records`, those whose exclusion is undone.
    exclusions: int
    # Excluded records that the filters find, and that stay out.
    stay_excluded: int


def preview(dataset: Dataset, chosen: Chosen) -> Preview:
    found, records = matching(dataset, chosen), recallable(dataset, chosen)
    is_excluded = Q(review__excluded_for__gt="")
    counts = records.aggregate(all=Count("pk"), excluded=Count("pk", filter=is_excluded))
    labels = Label.objects.filter(record__in=records, retired=False).count()
    left_out = found.filter(is_excluded).count() - counts["excluded"]
    return Preview(counts["all"], labels, counts["excluded"], left_out)


@transaction.atomic
def recall(
    dataset: Dataset,
    chosen: Chosen,
    by: User | None,
    *,
    reason: str = "",
    to_anyone: bool = False,
    expected: int | None = None,
) -> dict[str, int]:
    """`chosen` are the filters of the records page, and `expected` the count that was confirmed."""
    if len(reason) > MAX_REASON:
        raise UserError(f"Keep the reason to {MAX_REASON} characters.", field="reason")
    dataset.lock()
    versions.refresh(dataset)
    ids = _locked(recallable(dataset, chosen))
    if expected not in (None, len(ids)):
        raise Conflict(
            f"The selection now has {len(ids):,} record{pluralize(len(ids))}, not {expected:,}, "
            "so nothing was recalled. Look again, then confirm.",
            field="expected",
        )
    work = _Recall(dataset, by, chosen.get("reviewer"), reason, to_anyone)
    for start in range(0, len(ids), BATCH):
        work.reopen(ids[start : start + BATCH])
    if ids:
        work.tell_authors()
        log_access(by, dataset.pk, "recalled work", f"{len(ids):,} record{pluralize(len(ids))}")
    return {"reopened": len(ids), "for_others": work.for_others}


def in_words(done: Mapping[str, int]) -> str:
    count, others = done["reopened"], done["for_others"]
    words = f"{count:,} record{pluralize(count)} went back for review."
    if others == count:
        return f"{words} {'Someone else will do it.' if count else ''}".strip()
    return f"{words} {count - others:,} may go to the same person again."


def recallable(dataset: Dataset, chosen: Chosen) -> QuerySet[Record]:
    """An exclusion is undone only on purpose, and never one that spares people the sight."""
    if not chosen:
        raise UserError("Choose the records first, by reviewer, date or any other filter.")
    can = Q(review__excluded_for="") | Q(review=None, pk__in=standing_opinions().values("record"))
    if "reviewer" in chosen or chosen.get("status") == "excluded":
        can |= Q(review__excluded_for__in=set(Review.Exclusion) - set(EXCLUDED_AT_ONCE))
    return matching(dataset, chosen).filter(can)


def _locked(records: QuerySet[Record]) -> list[int]:
    """Those that still fit once the reviews that were being saved have finished."""
    rows = Record.objects.filter(pk__in=records).select_for_update(no_key=True).order_by("pk")
    locked = set(rows.values_list("pk", flat=True))
    return [pk for pk in records.values_list("pk", flat=True) if pk in locked]


class _Recall:
    def __init__(
        self, dataset: Dataset, by: User | None, reviewer: User | None, reason: str, to_anyone: bool
    ) -> None:
        self.dataset, self.by, self.reviewer = dataset, by, reviewer
        self.reason, self.to_anyone = reason, to_anyone
        self.team = dict(active_labellers(dataset).values_list("user", "role"))
        self.admins = {user for user, role in self.team.items() if role == Role.ADMIN}
        self.for_others = 0
        # By person: how many of their records, and the last of them.
        self.recalled = Counter[int]()
        self.last: dict[int, int] = {}

    def reopen(self, ids: list[int]) -> None:
        given: dict[int, dict[int, int]] = defaultdict(dict)
        rows = standing_opinions().filter(record__in=ids).values_list("record", "user", "pk")
        for record, user, pk in rows:
            given[record][user] = pk
        writers = self._move_to_history(ids)
        self._end_claims(ids)
        tasks = self._new_tasks(ids)
        barred = []
        for record, task in tasks.items():
            opinions = given[record]
            authors = {self.reviewer.pk} if self.reviewer else writers[record] | opinions.keys()
            staying, closed = self._second_round(record, authors, set(opinions))
            barred += [{"task_id": task, "user_id": user} for user in closed]
            if staying:
                moved = Opinion.objects.filter(pk__in=[opinions[user] for user in staying])
                moved.update(task=task)
            self.for_others += authors <= closed
            self.recalled.update(authors)
            self.last |= dict.fromkeys(authors, record)
        left = Opinion.objects.filter(record__in=ids, task__state=Task.State.DONE)
        left.filter(state=seats.HELD).delete()
        left.update(state=seats.WITHDRAWN)
        insert(Task.barred.through, barred)
        search.index(ids)

    def _second_round(
        self, record: int, authors: set[int], given: set[int]
    ) -> tuple[set[int], set[int]]:
        """Whose independent reviews stay, and who is not offered the record.

        Others' reviews stay if the team can fill the free seats without the admins, who may
        have read them. The authors are passed over if the team can do without them.
        """
        wanted = seats.wanted(self.dataset, record)
        avoided = set() if self.to_anyone else authors
        if 0 < len(staying := given - authors) < wanted:
            closed = staying | avoided | self.admins
            if len(self.team.keys() - closed) >= wanted - len(staying):
                return staying, closed
        return set(), avoided if len(self.team.keys() - avoided) >= wanted else set()

    def _move_to_history(self, ids: list[int]) -> dict[int, set[int]]:
        """Gives each record's writers."""
        old: dict[int, dict[str, Any]] = {pk: {} for pk in ids}
        writers: dict[int, set[Any]] = {pk: set() for pk in ids}
        reviews, labels = Review.objects.filter(pk__in=ids), Label.objects.filter(record__in=ids)
        columns = ("pk", "reviewer", "question", "answers", "excluded_for")
        for pk, user, question, answers, excluded_for in reviews.values_list(*columns):
            writers[pk].add(user)
            old[pk] |= {"utility": {"question": question, "answers": answers}} if question else {}
            old[pk] |= {"excluded_for": excluded_for} if excluded_for else {}
        for pk, user, name, data in labels.values_list("record", "written_by", "attribute", "data"):
            writers[pk].add(user)
            old[pk][name] = data
        if self.reviewer:
            votes = Vote.objects.filter(record__in=ids, user=self.reviewer)
            for pk, private in votes.values_list("record", "private"):
                old[pk]["private"] = private
            votes.delete()
        common = {
            "action": Change.Action.RECALLED.value,
            "user_id": self.by and self.by.pk,
            "scheme_version": self.dataset.scheme_version,
            "reason": self.reason,
        }
        insert(Change, ({"record_id": pk, "old": old[pk], **common} for pk in ids))
        labels.delete()
        reviews.delete()
        return {pk: users - {None} for pk, users in writers.items()}

    def _end_claims(self, ids: list[int]) -> None:
        """The next review counts its versions from one again, so no open form may outlive this."""
        claims = Claim.objects.filter(record__in=ids)
        is_unfinished = Q(outcome__in=(Claim.Outcome.OPEN, Claim.Outcome.DROPPED))
        is_unfinished |= Q(outcome=Claim.Outcome.SKIPPED, kind=Claim.Kind.CHECK)
        claims.filter(is_unfinished).update(outcome=Claim.Outcome.RECALLED)
        blindness.void(blindness.scored_checks().filter(record__in=ids))
        # Proposals are judged by the review that stands.
        claims.update(verdicts=None, drafted=False)

    def _new_tasks(self, ids: list[int]) -> dict[int, int]:
        """By record. A flagged one still waits for an admin, and an admin's answer is kept."""
        unfinished = Task.objects.filter(record__in=ids).exclude(state=Task.State.DONE)
        earlier = {task.record_id: task for task in unfinished}
        unfinished.update(state=Task.State.DONE, holder=None, lease_until=None)
        proposals = Proposal.objects.filter(agent=Proposal.Agent.PRIVACY, content__isnull=False)
        proposed = set(proposals.filter(record__in=ids).values_list("record", flat=True))
        rows = []
        for pk, source in (
            Record.objects.filter(pk__in=ids).order_by("pk").values_list("pk", "source")
        ):
            was = earlier.get(pk)
            is_flagged = was and was.state == Task.State.FLAGGED
            rows.append(
                {
                    "dataset_id": self.dataset.pk,
                    "record_id": pk,
                    "source_id": source,
                    "state": (Task.State.FLAGGED if is_flagged else Task.State.OPEN).value,
                    "priority": Task.CORRECTION_PRIORITY,
                    "proposed": pk in proposed,
                    "note": f"{was.note if was else ''} {self.reason}".strip(),
                }
            )
        insert(Task, rows)
        return dict(unfinished.values_list("record", "pk"))

    def tell_authors(self) -> None:
        Notice.objects.bulk_create(
            Notice(
                dataset=self.dataset,
                user_id=user,
                kind=Notice.Kind.RECALLED,
                record_id=self.last[user] if count == 1 else None,
                sender=self.by,
                text=f"{count:,} of your reviews {'was' if count == 1 else 'were'} recalled, "
                f"to be done again. {self.reason}".strip(),
            )
            for user, count in self.recalled.items()
            if user in self.team and not (self.by and self.by.pk == user)
        )
