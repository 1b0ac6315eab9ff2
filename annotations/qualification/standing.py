"""Who has passed the practice. Admins need not: they can read its answers."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotations.cases.blindness import blinds
from annotations.models import Claim, PracticeRecord, Qualification
from annotations.qualification import marks
from curation.models import Dataset, Membership, Role
from pairveil.core import prepared
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError

State = Qualification.State
NOT_YET = "This opens once you have passed the practice, under Review."
UNQUALIFIED = (State.PRACTISING, State.FAILED)


@dataclass(frozen=True)
class Standing:
    user: User
    state: str
    attempt: int
    # This attempt's claims on the records that are in use, and the records that it still lacks.
    answers: list[Claim]
    left: list[int]
    score: float | None

    @property
    def title(self) -> str:
        return State(self.state).label

    @property
    def is_qualified(self) -> bool:
        return self.state not in UNQUALIFIED


def unqualified() -> Q:
    """For memberships."""
    own = Qualification.objects.filter(dataset=OuterRef("dataset"), user=OuterRef("user"))
    has_passed = Exists(own.exclude(state__in=UNQUALIFIED))
    return Q(~has_passed, dataset__uses_practice=True, role=Role.ANNOTATOR)


@prepared.select
def _if_unqualified(dataset: Dataset, user: User) -> QuerySet[Membership, Any]:
    return Membership.objects.filter(unqualified(), dataset=dataset, user=user).values("pk")


def newcomer(dataset: Dataset, user: User) -> Standing | None:
    """The standing of someone who may not do live work yet, and None for anyone else."""
    if dataset.uses_practice and _if_unqualified(dataset, user):
        standing = standing_of(dataset, user)
        return None if standing.is_qualified else standing
    return None


def require_qualified(dataset: Dataset, user: User) -> None:
    """Also for what shows settled labels, among which are the practice's answers."""
    if newcomer(dataset, user):
        raise PermissionDenied(NOT_YET)


@blinds
def _still_to_answer(dataset: Dataset, user: User) -> QuerySet[PracticeRecord]:
    marked = marks.marked(dataset)
    return marked if newcomer(dataset, user) else marked.none()


def standing_of(dataset: Dataset, user: User) -> Standing:
    """Stores the result of an attempt that it finds finished."""
    key: dict[str, Any] = {"dataset": dataset, "user": user}
    row = Qualification.objects.filter(**key).first() or Qualification(**key)
    in_use = marks.in_use(dataset).values_list("pk", flat=True)
    answers = list(
        marks.answers(dataset.pk)
        .filter(user=user, record__in=in_use, planted__attempt=row.attempt)
        .filter(started_at__gte=F("record__practice__settled_at"))
        .select_related("record__practice")
        .order_by("pk")
    )
    if row.state != State.PRACTISING:
        return Standing(user, row.state, row.attempt, answers, [], row.score)
    left = sorted(set(in_use) - {claim.record_id for claim in answers})
    points = [point for claim in answers for point in (claim.planted or {})["points"]]
    state, score = row.state, sum(points) / len(points) if points else None
    # While most records are paused, the few that remain decide nothing.
    if score is not None and not left and 2 * len(answers) >= marks.marked(dataset).count():
        # A mark that was typed as a percentage is not exact.
        state = State.PASSED if score >= dataset.pass_mark - 1e-9 else State.FAILED
        Qualification.objects.get_or_create(**key)
        same = Qualification.objects.filter(**key, attempt=row.attempt, state=row.state)
        same.update(state=state, score=score)
    return Standing(user, state, row.attempt, answers, left, score)


def annotators(dataset: Dataset) -> QuerySet[Membership]:
    members = dataset.memberships.filter(role=Role.ANNOTATOR, user__is_active=True)
    return members.select_related("user").order_by("user__username")


def standings(dataset: Dataset) -> list[Standing]:
    return [standing_of(dataset, member.user) for member in annotators(dataset)]


def held_up(dataset: Dataset) -> list[Standing]:
    """The newcomers who cannot go on without an admin."""
    members = annotators(dataset).filter(unqualified()) if dataset.uses_practice else ()
    found = (standing_of(dataset, member.user) for member in members)
    return [each for each in found if not each.is_qualified and not each.left]


@transaction.atomic
def set_terms(
    dataset: Dataset, admin: User, required: bool | None = None, pass_mark: float | None = None
) -> None:
    if required and not dataset.uses_practice:
        if not marks.in_use(dataset).exists():
            raise UserError("Choose the practice records first.", field="required")
        _spare_the_experienced(dataset)
    if required is not None and required != bool(dataset.uses_practice):
        dataset.uses_practice = required
        log_access(admin, dataset.pk, "changed settings", f"practice {'on' if required else 'off'}")
    if pass_mark is not None and pass_mark != dataset.pass_mark:
        dataset.pass_mark = pass_mark
        log_access(admin, dataset.pk, "changed settings", f"pass mark {pass_mark:.0%}")
    dataset.save(update_fields=["uses_practice", "pass_mark"])


def _spare_the_experienced(dataset: Dataset) -> None:
    live = Claim.objects.filter(dataset=dataset).exclude(kind=Claim.Kind.PRACTICE)
    judged = dataset.audits.filter(seats__judged_at__isnull=False)
    workers = {
        *live.filter(outcome__in=marks.ANSWERED).values_list("user", flat=True).distinct(),
        *dataset.records.values_list("review__reviewer", flat=True).distinct(),
        *judged.values_list("seats__user", flat=True).distinct(),
    } - {None}
    # Someone who has failed, or was sent to practice, already has a row and keeps it.
    spared = (Qualification(dataset=dataset, user_id=pk, state=State.EXPERIENCED) for pk in workers)
    Qualification.objects.bulk_create(spared, ignore_conflicts=True)


@transaction.atomic
def admit(dataset: Dataset, user: User, admin: User) -> None:
    if not standing_of(dataset, user).is_qualified:
        _decide(dataset, user, admin, "passed a newcomer", state=State.ADMITTED)


@transaction.atomic
def restart(dataset: Dataset, user: User, admin: User) -> None:
    """A new attempt, for someone who has passed too. One that has not begun stays."""
    now = standing_of(dataset, user)
    if now.answers or now.state != State.PRACTISING:
        attempt = now.attempt + (now.score is not None or bool(now.answers))
        fields = {"state": State.PRACTISING, "attempt": attempt, "score": None}
        _decide(dataset, user, admin, "restarted practice", **fields)


def _decide(dataset: Dataset, user: User, admin: User, action: str, **fields: Any) -> None:
    Qualification.objects.update_or_create(dataset=dataset, user=user, defaults=fields)
    mine = Claim.objects.filter(dataset=dataset, user=user, kind=Claim.Kind.PRACTICE)
    mine.filter(outcome=Claim.Outcome.OPEN).update(outcome=Claim.Outcome.RECALLED)
    log_access(admin, dataset.pk, action, user.username)
