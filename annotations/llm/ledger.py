"""What one attempt at a run writes: its holds on records, the replies, and the proposals."""

import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from annotations.llm import pending, prompting, short_questions
from annotations.llm.decisions import Outcome
from annotations.models import Proposal, ProposalRun, Reply, RunItem
from curation.models import Record
from modeling.chat.completions import storable
from pairveil.core import leases
from pairveil.core.jobs.models import lease_length

# Shorter than a job's lease, so that a new run soon gets the records of one that was killed.
MAX_HOLD = timedelta(seconds=20)
BATCH = 100
OPEN = RunItem.State.OPEN


def hold_time() -> timedelta:
    return min(lease_length(), MAX_HOLD)


class Ledger:
    def __init__(self, run: ProposalRun) -> None:
        self.run = run
        self._holder = uuid.uuid4()
        self._candidates: deque[int] = deque()
        self.finished = run.items.exclude(state=OPEN).count()

    def take_next(self) -> Record | None:
        """Hold a record that no other run holds."""
        if not self._candidates:
            live = RunItem.objects.filter(leases.running(), record=OuterRef("pk"))
            self._candidates.extend(self._left(~Exists(live)))
        while self._candidates:
            record_id = self._candidates.popleft()
            if self._hold(record_id):
                records = Record.objects.select_related("image", "dataset")
                return records.filter(pk=record_id).first()
        return None

    def has_work_left(self) -> bool:
        """Counts the records that another run holds, as that run may have died."""
        return bool(self._left())

    def _left(self, *conditions: Any) -> list[int]:
        """What was begun, then new records, and last those whose calls have failed."""
        records = pending.waiting(self.run).filter(*conditions)
        begun = self.run.items.filter(Exists(records.filter(pk=OuterRef("record"))), state=OPEN)
        ids = begun.order_by("setbacks", "pk").values_list("record", flat=True)
        room = min(BATCH, self.run.limit - self.run.items.count()) if self.run.limit else BATCH
        fresh = records.exclude(Exists(self.run.items.filter(record=OuterRef("pk"))))
        return (
            list(ids.filter(setbacks=0)[:BATCH])
            or list(fresh.order_by("pk").values_list("pk", flat=True)[: max(room, 0)])
            or list(ids[:BATCH])
        )

    def _hold(self, record_id: int) -> bool:
        items = RunItem.objects.filter(record_id=record_id)
        try:
            with transaction.atomic():
                leases.end(items.filter(leases.expired()), holder=None)
                free = items.filter(run=self.run, holder=None, state=OPEN)
                if not leases.grant(free, hold_time(), holder=self._holder):
                    RunItem.objects.create(run=self.run, record_id=record_id)
                    leases.grant(free, hold_time(), holder=self._holder)
                # Only under the hold is it certain that no other run has just finished it.
                waits = pending.waiting(self.run).filter(pk=record_id).exists()
                transaction.set_rollback(not waits)
        except IntegrityError:  # another run was quicker, or the record was erased
            return False
        return waits

    def _held(self) -> QuerySet[RunItem]:
        return RunItem.objects.filter(holder=self._holder)

    def holds(self, record: Record) -> bool:
        return self._held().filter(record=record).exists()

    def renew(self) -> None:
        leases.grant(self._held(), hold_time())

    def release_all(self) -> None:
        leases.end(self._held(), holder=None)

    def open_replies(self, record: Record, agent: str) -> QuerySet[Reply]:
        """Those of any run, unless they answer other short questions, or another scheme."""
        replies = record.llm_replies.filter(agent=agent, proposal=None).order_by("pk")
        if prompting.is_short(prompt := self.run.prompts[agent]):
            return replies.filter(prompt_version=prompt["version"])
        replies = replies.exclude(prompt_version__startswith=short_questions.VERSION_PREFIX)
        if mark := prompting.mark_of(prompt):
            return replies.filter(prompt_version__endswith=mark)
        return replies.exclude(prompt_version__contains=".")

    def save_reply(self, record: Record, agent: str, body: str, sent: int, received: int) -> None:
        """Kept even if the run has lost the record or was stopped, since it is paid for."""
        with transaction.atomic():
            with _unless_erased(record) as exists:
                if exists:
                    Reply.objects.create(
                        record=record, run=self.run, body=storable(body), **self._origin(agent)
                    )
            self.charge(sent, received)

    def charge(self, sent: int, received: int) -> None:
        ProposalRun.objects.filter(pk=self.run.pk).update(
            calls=F("calls") + 1,
            input_tokens=F("input_tokens") + sent,
            output_tokens=F("output_tokens") + received,
            setbacks=0,
        )
        self.run.refresh_from_db(fields=["calls", "input_tokens", "output_tokens", "setbacks"])

    def _origin(self, agent: str) -> dict[str, str]:
        version = self.run.prompts[agent]["version"]
        return {"agent": agent, "model": self.run.model, "prompt_version": version}

    def settle(self, record: Record, agent: str, outcome: Outcome) -> None:
        failure = storable(outcome.failure)[:300]
        mark = "proposed" if agent == pending.PRIVACY else "questioned"
        changes = {"failure": failure} if failure else {mark: True}
        replies = self.open_replies(record, agent)
        added = pending.additions(self.run.dataset).values()
        with _unless_erased(record) as exists:
            if exists and self._held().filter(record=record).update(**changes):
                # The reply may be one that an earlier run paid for, with another model.
                origin = replies.values("agent", "model", "prompt_version").last()
                proposal = Proposal.objects.create(
                    record=record,
                    content=self._filled_in(record, agent, outcome.content),
                    failure=failure,
                    raw_reply=outcome.raw_reply,
                    # On a worker whose clock is behind, a new failure must not pass for an old one.
                    created_at=max(timezone.now(), self.run.job.created_at, *added),
                    **origin or self._origin(agent),
                )
                replies.update(proposal=proposal)
                if "proposed" in changes:
                    record.tasks.update(proposed=True)

    def _filled_in(self, record: Record, agent: str, content: Any) -> Any:
        """Asked again for an added attribute, a model replaces nothing that was proposed."""
        if content is None or agent != pending.PRIVACY:
            return content
        usable = record.proposals.filter(agent=agent, content__isnull=False).order_by("pk")
        earlier = usable.values_list("content", flat=True).last() or {}
        return {name: earlier.get(name, label) for name, label in content.items()}

    def finish(self, record: Record) -> None:
        """A record counts as failed if a call failed and it got no labels from this run."""
        if item := self._held().filter(record=record).first():
            has_failed = item.failure and not item.proposed
            state = RunItem.State.FAILED if has_failed else RunItem.State.DONE
            row = self._held().filter(pk=item.pk)
            self.finished += leases.end(row, state=state, holder=None)

    def count_setback(self, record: Record) -> int:
        item = self._held().filter(record=record)
        item.update(setbacks=F("setbacks") + 1)
        return item.values_list("setbacks", flat=True).first() or 0


@contextmanager
def _unless_erased(record: Record) -> Iterator[bool]:
    """A transaction in which the record, if it still exists, cannot be erased."""
    with transaction.atomic():
        yield Record.objects.select_for_update(no_key=True).filter(pk=record.pk).exists()
