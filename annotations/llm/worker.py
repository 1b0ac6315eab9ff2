"""The job behind a run. Threads make the calls; this one thread decides and writes."""

import math
import queue
import threading
import time
from collections import deque
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.conf import settings

from annotations.context import rule_context
from annotations.llm import backoff, costs, decisions, pending, prompting, runs, short_questions
from annotations.llm.decisions import NextCall, Outcome
from annotations.llm.endpoint import current_endpoint
from annotations.llm.ledger import Ledger, hold_time
from annotations.llm.messages import Dialect, request_for, size_sent
from annotations.models import ProposalRun
from curation.models import Dataset, Record
from modeling.chat.client import Client
from modeling.chat.completions import read_completion
from modeling.chat.refusals import Kind, Refusal
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Attempt
from pairveil.core.jobs.registry import job
from pairveil.core.jobs.runner import repeating

TICK_SECONDS = 0.25
# How long Ctrl-C waits for the calls under way.
GRACE_SECONDS = 3
MAX_RECORD_SETBACKS = 5
MAX_UNUSABLE_IN_A_ROW = 25
_UNUSABLE = Refusal(
    Kind.NEEDS_A_PERSON,
    "Many requests in a row gave nothing usable. Look at the failures, and check that the model "
    "reads images. One that cannot write JSON needs PAIRVEIL_LLM_STYLE=short.",
)
_OTHER_ENDPOINT = Refusal(
    Kind.UNREACHABLE,
    "The worker is not set to this run's endpoint. Give it the same OPENAI_BASE_URL, "
    "PAIRVEIL_LLM_MODEL and PAIRVEIL_LLM_REMOTE.",
)
_OTHER_SCHEME = Refusal(
    Kind.NEEDS_A_PERSON,
    "An admin has changed the attributes, so more records may now wait. Resume the run, or start "
    "another, to ask about the new ones.",
)
_OVER_BUDGET = Refusal(
    Kind.NEEDS_A_PERSON, "The next call could go over the budget. Raise it to go on."
)


@job(runs.JOB, queue="llm", max_failures=5)
def propose(attempt: Attempt) -> dict[str, Any]:
    run = ProposalRun.objects.select_related("job").get(job=attempt.job)
    if run.cancelled:
        raise UserError("This run was cancelled. Start another on the Proposals page.")
    endpoint = current_endpoint() if settings.LLM_BASE_URL else None
    if endpoint is None or (endpoint.host, endpoint.model) != (run.host, run.model):
        backoff.stop_for(run, _OTHER_ENDPOINT)
    with closing(Client(endpoint, settings.LLM_TIMEOUT)) as client:
        refusal = Proposer(attempt, run, client).work()
    if refusal:
        backoff.stop_for(run, refusal)
    return {"run": run.pk}


@dataclass(eq=False)
class Call:
    record: Record
    agent: str
    request: dict[str, Any]
    # A guess, for the budget and for a server that reports no usage.
    input_tokens: int
    dialect: Dialect


class Proposer:
    def __init__(self, attempt: Attempt, run: ProposalRun, client: Client) -> None:
        self.attempt, self.run, self.client = attempt, run, client
        self.ledger = Ledger(run)
        self.dialect = Dialect(**run.dialect or {"cap_name": settings.LLM_CAP_NAME})
        self.ready: deque[Call] = deque()
        self.under_way: set[Call] = set()
        self.arrived: queue.Queue[tuple[Call, str | Refusal | Exception]] = queue.Queue()
        self.refusal: Refusal | None = None
        self.next_call_at = 0.0
        self.unusable_in_a_row = 0
        # Why the last call gave nothing. It is shown until the next reply comes.
        self.notice = run.job.stage if run.setbacks else ""

    def work(self) -> Refusal | None:
        """Go on until nothing is left, or until the refusal that is returned."""
        with repeating(self.ledger.renew, hold_time().total_seconds() / 4):
            give_up_at = math.inf
            try:
                while self.under_way or (not self.refusal and self._has_work()):
                    done, stage = self.ledger.finished, self.notice or ProposalRun.ASKING
                    self.attempt.report(stage, done, max(done, self.run.total))
                    self._send_ready_calls()
                    self._receive()
            except KeyboardInterrupt:
                give_up_at = time.monotonic() + GRACE_SECONDS
                raise
            finally:
                self._drain(give_up_at)
        return self.refusal if self.refusal and self.ledger.has_work_left() else None

    def _drain(self, give_up_at: float) -> None:
        """Keep the replies to the calls under way, which are paid for, and free the records."""
        try:
            while self.under_way and time.monotonic() < give_up_at:
                self._receive()
        finally:
            self.ledger.release_all()

    def _has_work(self) -> bool:
        return bool(self.ready or self.ledger.has_work_left())

    def _send_ready_calls(self) -> None:
        while len(self.under_way) < self.run.concurrency and not self.refusal:
            if time.monotonic() < self.next_call_at or not self.arrived.empty():
                return
            if not self.ready:
                if not (record := self.ledger.take_next()):
                    return
                self._advance(record)
            elif self._fits_budget(self.ready[0]):
                self._send(self.ready.popleft())
            else:
                self.refusal = None if self.under_way else _OVER_BUDGET
                return

    def _fits_budget(self, call: Call) -> bool:
        """Whether the budget would hold if this call and those under way all ran to their caps."""
        run = self.run
        if run.budget is None:
            return True
        if self.under_way and not run.calls:
            return False  # the first reply shows what an image really costs
        calls, sent, received = [call, *self.under_way], run.input_tokens, run.output_tokens
        # Where a model's thinking does not count against the cap, its usual reply may be longer.
        usual_input, usual_output = sent // max(run.calls, 1), received // max(run.calls, 1)
        sent += sum(max(each.input_tokens, usual_input) for each in calls)
        received += sum(max(each.request["max_tokens"], usual_output) for each in calls)
        return (run.cost_of(sent, received) or 0) <= run.budget

    def _send(self, call: Call) -> None:
        self.attempt.renew()
        agent = pending.next_agent(self.run, call.record.pk)
        if agent != call.agent or not self.ledger.holds(call.record):
            self.ledger.finish(call.record)
            return
        if self.run.per_minute:
            self.next_call_at = time.monotonic() + 60 / self.run.per_minute
        threading.Thread(target=self._call, args=[call], daemon=True).start()
        self.under_way.add(call)

    def _call(self, call: Call) -> None:
        try:
            self.arrived.put((call, self.client.complete(call.dialect.apply(call.request))))
        except Exception as error:
            self.arrived.put((call, error))

    def _receive(self) -> None:
        until_next_call = self.next_call_at - time.monotonic()
        try:
            call, outcome = self.arrived.get(
                timeout=until_next_call if 0 < until_next_call < TICK_SECONDS else TICK_SECONDS
            )
        except queue.Empty:
            return
        self.under_way.discard(call)
        if isinstance(outcome, Exception):
            raise outcome
        if isinstance(outcome, Refusal):
            self._handle_refusal(call, outcome)
        else:
            self._handle_reply(call, outcome)

    def _handle_reply(self, call: Call, body: str) -> None:
        reply, self.notice = read_completion(body), ""
        sent = reply.input_tokens or call.input_tokens
        received = reply.output_tokens or costs.tokens_in(reply.text)
        self.ledger.save_reply(call.record, call.agent, body, sent, received)
        if call.dialect != self.dialect:
            self.dialect = call.dialect
            ProposalRun.objects.filter(pk=self.run.pk).update(dialect=asdict(call.dialect))
        if self._has_its_scheme():
            self._settle(call.record, call.agent)
            self._advance(call.record)

    def _has_its_scheme(self) -> bool:
        """Under another, a reply would be misread, and the run could outgrow its estimate."""
        now = prompting.scheme_mark(Dataset.objects.get(pk=self.run.dataset_id).scheme)
        if now != prompting.mark_of(self.run.prompts[pending.PRIVACY]):
            self.refusal = _OTHER_SCHEME
        return self.refusal is not _OTHER_SCHEME

    def _handle_refusal(self, call: Call, refusal: Refusal) -> None:
        record, agent, kind = call.record, call.agent, refusal.kind
        if kind is Kind.NEEDS_A_PERSON or refusal.may_pass:
            # Of several calls' refusals, a pause decides, or else the longest wait.
            self.refusal = max(
                filter(None, (self.refusal, refusal)),
                key=lambda each: (each.kind is Kind.NEEDS_A_PERSON, each.wait or 0),
            )
            self.notice = refusal.reason
            if kind is Kind.FAULT and self.ledger.count_setback(record) >= MAX_RECORD_SETBACKS:
                self._fail(record, agent, refusal.in_full)
        elif kind is Kind.REJECTED and (dialect := call.dialect.after_rejection(refusal.detail)):
            self.ready.appendleft(replace(call, dialect=dialect))
        else:
            if kind is Kind.TOO_LARGE:
                self.ledger.charge(call.input_tokens, call.request["max_tokens"])
            if kind is not Kind.FILTERED:
                self._count_outcome(is_usable=False)
            self._fail(record, agent, refusal.in_full)

    def _fail(self, record: Record, agent: str, reason: str) -> None:
        """The reviewer sees the reason, and only a run that retries failures asks again."""
        self.ledger.settle(record, agent, Outcome(failure=reason))
        self._advance(record)

    def _count_outcome(self, *, is_usable: bool) -> None:
        """A model that is unfit for the task must not be paid to fail a whole dataset."""
        self.unusable_in_a_row = 0 if is_usable else self.unusable_in_a_row + 1
        if self.unusable_in_a_row >= MAX_UNUSABLE_IN_A_ROW:
            self.refusal = _UNUSABLE

    def _settle(self, record: Record, agent: str) -> NextCall | None:
        """Turn the stored replies into a proposal or a failure, or say how to ask again."""
        replies = [read_completion(each.body) for each in self.ledger.open_replies(record, agent)]
        context = rule_context(record, record.dataset)
        if prompting.is_short(self.run.prompts[agent]):
            decision = short_questions.decide(agent, replies, context)
        else:
            decision = decisions.decide(agent, replies, context, size_sent(record))
        if isinstance(decision, NextCall):
            return decision
        self.ledger.settle(record, agent, decision)
        self._count_outcome(is_usable=not decision.failure)
        return None

    def _advance(self, record: Record) -> None:
        """Queue the record's next call, unless stored replies make it needless."""
        if not self._has_its_scheme():
            return
        while self.ledger.holds(record) and (agent := pending.next_agent(self.run, record.pk)):
            if next_call := self._settle(record, agent):
                prompt = self.run.prompts[agent]["text"]
                try:
                    request = request_for(record, agent, prompt, next_call)
                except (OSError, UserError):
                    self._fail(record, agent, "Its image cannot be read. Import the image again.")
                else:
                    tokens = costs.input_tokens_of(request)
                    self.ready.append(Call(record, agent, request, tokens, self.dialect))
                return
        self.ledger.finish(record)
