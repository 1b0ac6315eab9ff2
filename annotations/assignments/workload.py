"""How far each person has come with their assignment."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil
from urllib.parse import urlencode

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotations.assignments import limits
from annotations.assignments.forecast import days_left, pace
from annotations.models import Assignment, Task
from annotations.qualification import marks, standing
from curation.access import active_labellers
from curation.models import Dataset, Membership, Role
from pairveil.core.accounts.models import User


@dataclass
class Workload:
    dataset: Dataset
    member: Membership
    assignment: Assignment

    @property
    def user(self) -> User:
        return self.member.user

    @cached_property
    def done(self) -> int:
        return limits.reviews(self.dataset).filter(user=self.user).count()

    @cached_property
    def pace(self) -> float:
        return pace(limits.reviews(self.dataset).filter(user=self.user))

    @cached_property
    def is_newcomer(self) -> bool:
        return standing.newcomer(self.dataset, self.user) is not None

    @property
    def shares(self) -> bool:
        """Whether the work is shared out to them, unless an admin chooses otherwise."""
        return self.member.role == Role.ANNOTATOR and not self.is_newcomer

    @cached_property
    def may_take(self) -> Q:
        """For tasks, whatever the quota."""
        # A whole team's filters take seconds, which is too long for every tenth minute.
        limits.keep_found(self.dataset, self.assignment, expires=False)
        barred = Task.barred.through.objects.filter(task=OuterRef("pk"), user=self.user)
        return Q(
            ~Exists(barred),
            Q(source=self.assignment.source_id) if self.assignment.source_id else Q(),
            limits.in_filter(self.dataset, self.user) if self.assignment.filters else Q(),
            marks.not_shown_to(self.dataset, self.user),
        )

    @cached_property
    def in_queue(self) -> int:
        return self.dataset.tasks.filter(self.may_take, state=Task.State.OPEN).count()

    def room(self, wanted: int) -> int:
        """How many of so many more reviews the quota allows."""
        quota = self.assignment.quota
        return wanted if quota is None else max(0, min(wanted, quota - self.done))

    @property
    def to_target(self) -> int:
        return max(0, (self.assignment.target or 0) - self.done)

    @property
    def needed_per_day(self) -> int | None:
        days = days_left(self.dataset)
        return ceil(self.to_target / days) if days and self.to_target else None

    @property
    def is_behind(self) -> bool:
        days = days_left(self.dataset)
        return days is not None and self.to_target > self.pace * days

    @property
    def filter(self) -> str:
        return urlencode(self.assignment.filters, safe="=")

    @property
    def problem(self) -> str:
        return limits.problem_in(limits.checked_filters(self.dataset, self.assignment.filters))


def labellers(dataset: Dataset) -> QuerySet[Membership]:
    return active_labellers(dataset).select_related("user").order_by("user__username")


def of(dataset: Dataset, member: Membership) -> Workload:
    return Workload(dataset, member, limits.assignment_of(dataset, member.user) or Assignment())


def team(dataset: Dataset) -> list[Workload]:
    return [of(dataset, member) for member in labellers(dataset)]


def unassigned(dataset: Dataset, people: list[Workload] | None = None) -> int:
    """At least so many waiting records are beyond the annotators' queues or quotas."""
    if not dataset.has_assignments:
        return 0
    working = [each for each in people or team(dataset) if each.shares or each.assignment.pk]
    working = [each for each in working if not each.is_newcomer and each.room(1)]
    waiting = dataset.tasks.filter(state=Task.State.OPEN)
    outside = waiting.filter(*(~each.may_take for each in working)).count()
    return max(outside, waiting.count() - sum(each.room(each.in_queue) for each in working))


def own_words(dataset: Dataset, user: User) -> str:
    """What someone is told of their own assignment."""
    if (assignment := limits.assignment_of(dataset, user)) is None:
        return ""
    mine, words = Workload(dataset, Membership(user=user), assignment), []
    if not mine.room(1):
        return f"You have reached your quota of {assignment.quota:,}. An admin can raise it."
    if assignment.source or assignment.filters:
        source = f" from {assignment.source.name}" if assignment.source else ""
        words.append(f"You are assigned {'chosen ' if assignment.filters else ''}records{source}.")
    if assignment.quota is not None:
        words.append(f"Your quota allows {assignment.quota - mine.done:,} more.")
    if assignment.target is not None:
        daily = f": {mine.needed_per_day:,} a day to the deadline" if mine.needed_per_day else ""
        words.append(f"You have made {mine.done:,} of a target of {assignment.target:,}{daily}.")
    return " ".join(words)
