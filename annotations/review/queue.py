"""Hand out the records that wait for review, one to each reviewer at a time."""

from collections.abc import Callable, Iterator

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotations.assignments import limits, workload
from annotations.independent import seats
from annotations.models import Claim, Task
from annotations.qualification import marks, practice
from annotations.qualification.standing import newcomer
from annotations.quality import planting
from annotations.review import checks, claims, holds, offers
from curation.access import active_labellers
from curation.models import Dataset, Source
from pairveil.core import prepared
from pairveil.core.accounts.models import User

# Picks the tasks that a person may take.
Pool = Callable[[Dataset, User], Q]
# All that `_candidates` reads of a dataset. It is compiled once for each of their values.
QUEUE_SETTINGS = ("reviews_per_record", "has_assignments", "uses_practice")


def waiting_for(dataset: Dataset, user: User, source: Source | None = None) -> int:
    """How many records the queue could give this person now, the one in hand included.

    Checks are counted ahead, so that the number falls by one after a check as after any record.
    """
    if standing := newcomer(dataset, user):
        return len(standing.left)
    source, left = limits.of(dataset, user, source)
    tasks = _waiting(dataset, user, source).filter(_within_reach(dataset, user))
    unanswered = (Claim.Outcome.OPEN, Claim.Outcome.DROPPED)
    planted = checks.still_offered(dataset, user, source).filter(outcome__in=unanswered)
    ahead = tasks.exclude(holder=user).filter(seats.has_none(dataset, user))
    to_come = planting.to_come(ahead, dataset, user, source)
    waiting = tasks.count() + planted.count() + to_come
    return waiting if left is None else min(waiting, left)


def terms_for(dataset: Dataset, user: User) -> str:
    """In words: how far this person's practice or assignment has come."""
    standing = newcomer(dataset, user)
    return practice.progress(dataset, standing) if standing else workload.own_words(dataset, user)


def skipped_by(dataset: Dataset, user: User) -> QuerySet[Claim]:
    can_return = Q(task__state=Task.State.OPEN) & ~Q(kind=Claim.Kind.AMENDMENT)
    can_return |= Q(pk__in=checks.still_offered(dataset, user))
    return Claim.objects.filter(
        can_return, dataset=dataset, user=user, outcome=Claim.Outcome.SKIPPED
    )


def left_to_nobody(dataset: Dataset) -> QuerySet[Task]:
    """Tasks that need someone new, where all the dataset's reviewers have had their turn."""
    team = list(active_labellers(dataset).values_list("user", flat=True))
    tasks = dataset.tasks.filter(state=Task.State.OPEN, barred__in=team)
    return tasks.annotate(people=Count("barred")).filter(people=len(team))


def restore_skipped(dataset: Dataset, user: User) -> int:
    return skipped_by(dataset, user).update(outcome=Claim.Outcome.DROPPED)


@transaction.atomic
def next_offer(dataset: Dataset, user: User, source: Source | None = None) -> offers.Offer | None:
    """The same claim until it ends, or until its lease has run out and someone else took it."""
    claims.lock_reviewer(dataset, user)
    if standing := newcomer(dataset, user):
        return practice.next_offer(dataset, standing)
    source, left = limits.of(dataset, user, source)
    pending = _pending_outcomes(dataset, user)
    for claim in _open_claims(dataset, user, source) if Claim.Outcome.OPEN in pending else ():
        if left != 0 and (claim.task is None or holds.renew(claim.task, dataset, user)):
            return offers.start(claim)
        claims.drop(claim, user)
    if left == 0:
        return None
    has_skipped = Claim.Outcome.SKIPPED in pending
    fresh = _claim(dataset, user, source, preloaded=False, has_skipped=has_skipped)
    return offers.start(fresh) if fresh else None


@transaction.atomic
def preload(dataset: Dataset, user: User, source: Source | None = None) -> Claim | None:
    """Set aside what comes after the record in hand. Its clock does not start."""
    claims.lock_reviewer(dataset, user)
    source, left = limits.of(dataset, user, source)
    if left in (0, 1) or newcomer(dataset, user):
        return None
    standing = _open_claims(dataset, user, source)
    if upcoming := standing[1:] or [each for each in standing if each.started_at is None]:
        return upcoming[0]
    fresh = _claim(dataset, user, source, preloaded=True)
    if fresh:
        fresh.save()
    return fresh


@prepared.select
def _pending_outcomes(dataset: Dataset, user: User) -> QuerySet[Claim, str]:
    """Whether this person has open or skipped claims. Mostly not, which spares larger queries."""
    outcomes = (Claim.Outcome.OPEN, Claim.Outcome.SKIPPED)
    mine = Claim.objects.filter(dataset=dataset, user=user, outcome__in=outcomes)
    return mine.values_list("outcome", flat=True).distinct()


@prepared.select
def _in_hand(dataset: Dataset, user: User) -> QuerySet[Claim]:
    rows = Claim.objects.select_related("task", "record__review", "record__image", "record__source")
    return rows.filter(
        dataset=dataset, user=user, outcome=Claim.Outcome.OPEN, kind__in=Claim.FROM_QUEUE
    )


def _open_claims(dataset: Dataset, user: User, source: Source | None) -> list[Claim]:
    """This person's claims that still stand, begun ones first. The others are dropped."""
    standing = []
    for claim in _in_hand(dataset, user):
        claim.dataset = claim.record.dataset = dataset
        is_outside = (source and claim.record.source_id != source.pk) or (
            claim.task and not limits.is_assigned(claim.task, dataset, user)
        )
        if is_outside or claims.why_stale(claim, user):
            claims.drop(claim, user)
        else:
            standing.append(claim)
    return sorted(standing, key=lambda claim: (claim.started_at is None, claim.pk))


def _claim(
    dataset: Dataset,
    user: User,
    source: Source | None,
    *,
    preloaded: bool,
    has_skipped: bool = True,
) -> Claim | None:
    """Take the first free task, and return its claim unsaved."""
    if dataset.check_share:
        dropped = checks.still_offered(dataset, user, source).filter(outcome=Claim.Outcome.DROPPED)
        if check := dropped.first():
            return checks.renewed(check)
    # Another person's preloaded task is taken only to work on, and only when nothing else is left.
    for pool in (_free_to_preload,) if preloaded else (_free, _within_reach):
        for task in _in_turn(dataset, user, source, pool, has_skipped):
            task.record.dataset = dataset
            if check := planting.plant_instead_of(task, dataset, user, source):
                return check
            if holds.take(task, dataset, user, preloaded=preloaded):
                claim = claim_of(task, dataset, user)
                claim.is_first_sight = not claim.version and not getattr(task, "is_known", True)
                return claim
    return None


def _free(dataset: Dataset, user: User) -> Q:
    return holds.unheld(user) & seats.has_room(dataset, user)


def _free_to_preload(dataset: Dataset, user: User) -> Q:
    return _free(dataset, user) & ~Q(holder=user) & seats.has_none(dataset, user)


def _within_reach(dataset: Dataset, user: User) -> Q:
    return holds.within_reach(user) & seats.has_room(dataset, user, over_preloads=True)


def claim_of(task: Task, dataset: Dataset, user: User) -> Claim:
    return Claim(
        dataset=dataset,
        record=task.record,
        task=task,
        user=user,
        kind=task.kind,
        version=claims.version_of(task.record),
    )


def _waiting(dataset: Dataset, user: User, source: Source | None) -> QuerySet[Task]:
    skipped = Claim.objects.filter(
        dataset=dataset, user=user, outcome=Claim.Outcome.SKIPPED, task=OuterRef("pk")
    )
    return _open_to(dataset, user, source).filter(~Exists(skipped))


def _open_to(dataset: Dataset, user: User, source: Source | None) -> QuerySet[Task]:
    barred = Task.barred.through.objects.filter(task=OuterRef("pk"), user=user)
    scope = Q(source=source) if source else Q(dataset=dataset)
    scope &= limits.in_filter(dataset, user) & marks.not_shown_to(dataset, user)
    return Task.objects.filter(scope, ~Exists(barred), state=Task.State.OPEN)


def _in_turn(
    dataset: Dataset, user: User, source: Source | None, pool: Pool, has_skipped: bool
) -> Iterator[Task]:
    """The pool's first task. The next is needed only if someone else was quicker."""
    settings = tuple(getattr(dataset, name) for name in QUEUE_SETTINGS)
    found = _first(
        user, source, dataset=dataset, settings=settings, pool=pool, has_skipped=has_skipped
    )
    passed = []
    while found:
        yield found[0]
        passed.append(found[0].pk)
        others = _candidates(dataset, user, source, pool, has_skipped).exclude(pk__in=passed)
        found = list(others[:1])


@prepared.select
def _first(
    user: User,
    source: Source | None,
    *,
    dataset: Dataset,
    settings: tuple[object, ...],
    pool: Pool,
    has_skipped: bool,
) -> QuerySet[Task]:
    return _candidates(dataset, user, source, pool, has_skipped)[:1]


def _candidates(
    dataset: Dataset, user: User, source: Source | None, pool: Pool, has_skipped: bool
) -> QuerySet[Task]:
    """On PostgreSQL, a row that another request has locked is skipped, unless it has seats."""
    tasks = _waiting(dataset, user, source) if has_skipped else _open_to(dataset, user, source)
    if dataset.reviews_per_record == 1:
        tasks = tasks.select_for_update(skip_locked=True, no_key=True, of=["self"])
    return (
        tasks.filter(pool(dataset, user))
        .annotate(is_known=Exists(Claim.objects.filter(record=OuterRef("record"), user=user)))
        .select_related("record__review", "record__image", "record__source")
        .order_by("priority", "-proposed", "pk")
    )
