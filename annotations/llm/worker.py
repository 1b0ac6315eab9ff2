"""The job behind a run. Threads make the calls; this one thread decides and writes."""

import math
import queue
import threading
import time
from collections import deque
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any

from django.conf import settings

from annotations.context import rule_context
from annotations.llm import patience, pending, prompting, runs, short_questions, verdicts
from annotations.llm.client import Dialect, Question, request_for
from annotations.llm.endpoint import current_endpoint
from annotations.llm.estimates import IMAGE_TOKENS, tokens_in
from annotations.llm.ledger import Ledger, hold_time
from annotations.llm.verdicts import Ask, Settled
from annotations.models import ProposalRun
from curation.models import Record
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
MAX_FRUITLESS_IN_A_ROW = 25
_FRUITLESS = Refusal(
    Kind.NEEDS_A_PERSON,
    "Many requests in a row gave nothing usable. Look at the failures, and check that the model "
    "reads images. One that cannot write JSON needs PAIRVEIL_LLM_STYLE=short.",
)
_OTHER_ENDPOINT = Refusal(
    Kind.UNREACHABLE,
    "The worker is not set to this run's endpoint. Give it the same OPENAI_BASE_URL, "
    "PAIRVEIL_LLM_MODEL and PAIRVEIL_LLM_REMOTE.",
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
        patience.stop_for(run, _OTHER_ENDPOINT)
    with closing(Client(endpoint, settings.LLM_TIMEOUT)) as client:
        refusal = Worker(attempt, run, client).work()
    if refusal:
        patience.stop_for(run, refusal)
    return {"run": run.pk}


@dataclass(eq=False)
class Call:
    record: Record
    question: Question
    dialect: Dialect

    @property
    def likely_input(self) -> int:
        question = self.question
        return tokens_in(question.prompt, prompting.DATA_NOTICE, question.post) + IMAGE_TOKENS


class Worker:
    def __init__(self, attempt: Attempt, run: ProposalRun, client: Client) -> None:
        self.attempt, self.run, self.endpoint, self.client = attempt, run, client.endpoint, client
        self.ledger = Ledger(run, self.endpoint)
        self.dialect = Dialect(**run.dialect or {"cap_name": settings.LLM_CAP_NAME})
        self.ready: deque[Call] = deque()
        self.under_way: set[Call] = set()
        self.arrived: queue.Queue[tuple[Call, str | Refusal | Exception]] = queue.Queue()
        self.refusal: Refusal | None = None
        self.next_call_at = 0.0
        self.fruitless_in_a_row = 0
        # Why the last call gave nothing. It is shown until the next reply comes.
        self.notice = patience.last_reason(run)

    def work(self) -> Refusal | None:
        """Go on until nothing is left, or until the refusal that is returned."""
        with repeating(self.ledger.renew, hold_time().total_seconds() / 4):
            give_up_at = math.inf
            try:
                while self.under_way or (not self.refusal and self._has_work()):
                    self._report()
                    self._send_what_may_go()
                    self._receive()
            except KeyboardInterrupt:
                give_up_at = time.monotonic() + GRACE_SECONDS
                raise
            finally:
                self._wind_up(give_up_at)
        return self.refusal if self.refusal and self.ledger.has_work_left() else None

    def _wind_up(self, give_up_at: float) -> None:
        """Keep the replies to the calls under way, which are paid for, and free the records."""
        try:
            while self.under_way and time.monotonic() < give_up_at:
                self._receive()
        finally:
            self.ledger.release_all()

    def _has_work(self) -> bool:
        return bool(self.ready or self.ledger.has_work_left())

    def _report(self) -> None:
        done = self.ledger.finished
        self.attempt.report(self.notice or ProposalRun.ASKING, done, max(done, self.run.total))

    def _send_what_may_go(self) -> None:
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
        """Whether it would hold if this call and those under way all ran to their caps."""
        run = self.run
        if run.budget is None:
            return True
        if self.under_way and not run.calls:
            return False  # the first reply shows what an image really costs
        calls, sent, received = [call, *self.under_way], run.input_tokens, run.output_tokens
        # Where a model's thinking does not count against the cap, its usual reply may be longer.
        usual_input, usual_output = sent // max(run.calls, 1), received // max(run.calls, 1)
        sent += sum(max(each.likely_input, usual_input) for each in calls)
        received += sum(max(each.question.cap, usual_output) for each in calls)
        return (run.cost_of(sent, received) or 0) <= run.budget

    def _send(self, call: Call) -> None:
        self.attempt.renew()
        agent = pending.next_agent(self.run, self.endpoint, call.record.pk)
        if agent != call.question.agent or not self.ledger.holds(call.record):
            self.ledger.finish(call.record)
            return
        if self.run.per_minute:
            self.next_call_at = time.monotonic() + 60 / self.run.per_minute
        threading.Thread(target=self._call, args=[call], daemon=True).start()
        self.under_way.add(call)

    def _call(self, call: Call) -> None:
        try:
            self.arrived.put((call, self.client.complete(request_for(call.question, call.dialect))))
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
            self._cope(call, outcome)
        else:
            self._keep(call, outcome)

    def _keep(self, call: Call, body: str) -> None:
        reply, self.notice = read_completion(body), ""
        sent = reply.input_tokens or call.likely_input
        received = reply.output_tokens or tokens_in(reply.text)
        self.ledger.save_reply(call.record, call.question.agent, body, sent, received)
        if call.dialect != self.dialect:
            self.dialect = call.dialect
            ProposalRun.objects.filter(pk=self.run.pk).update(dialect=asdict(call.dialect))
        self._settle(call.record, call.question.agent)
        self._advance(call.record)

    def _cope(self, call: Call, refusal: Refusal) -> None:
        record, agent, kind = call.record, call.question.agent, refusal.kind
        if kind is Kind.NEEDS_A_PERSON or refusal.may_pass:
            self.refusal, self.notice = patience.weightier(self.refusal, refusal), refusal.reason
            if kind is Kind.FAULT and self.ledger.count_setback(record) >= MAX_RECORD_SETBACKS:
                self._fail(record, agent, refusal.in_full)
        elif kind is Kind.REJECTED and (dialect := call.dialect.after_rejection(refusal.detail)):
            self.ready.appendleft(Call(record, call.question, dialect))
        else:
            if kind is Kind.TOO_LARGE:
                self.ledger.charge(call.likely_input, call.question.cap)
            if kind is not Kind.FILTERED:
                self._count_outcome(is_usable=False)
            self._fail(record, agent, refusal.in_full)

    def _fail(self, record: Record, agent: str, reason: str) -> None:
        """The reviewer sees the reason, and only a run that retries failures asks again."""
        self.ledger.settle(record, agent, Settled(failure=reason))
        self._advance(record)

    def _count_outcome(self, *, is_usable: bool) -> None:
        """A model that is unfit for the task must not be paid to fail a whole dataset."""
        self.fruitless_in_a_row = 0 if is_usable else self.fruitless_in_a_row + 1
        if self.fruitless_in_a_row >= MAX_FRUITLESS_IN_A_ROW:
            self.refusal = _FRUITLESS

    def _settle(self, record: Record, agent: str) -> Ask | None:
        """Turn the stored replies into a proposal or a failure, or say how to ask again."""
        bodies = self.ledger.open_replies(record, agent).values_list("body", flat=True)
        style = short_questions if prompting.is_short(self.run.prompts[agent]) else verdicts
        verdict = style.decide(agent, list(bodies), rule_context(record, record.dataset))
        if isinstance(verdict, Ask):
            return verdict
        self.ledger.settle(record, agent, verdict)
        self._count_outcome(is_usable=not verdict.failure)
        return None

    def _advance(self, record: Record) -> None:
        """Line up the record's next call, unless stored replies make it needless."""
        while self.ledger.holds(record) and (
            agent := pending.next_agent(self.run, self.endpoint, record.pk)
        ):
            if wanted := self._settle(record, agent):
                self._line_up(record, agent, wanted)
                return
        self.ledger.finish(record)

    def _line_up(self, record: Record, agent: str, wanted: Ask) -> None:
        try:
            image = prompting.image_as_part(record.image)
        except (OSError, UserError):
            self._fail(record, agent, "Its image cannot be read. Import the image again.")
            return
        if wanted.short_question:
            post = prompting.post_as_quote(record) if agent == pending.PRIVACY else ""
            cap = short_questions.MAX_TOKENS
            question = Question(agent, wanted.short_question, post, image, cap, is_short=True)
        else:
            prompt, post = self.run.prompts[agent]["text"], prompting.post_as_data(record)
            cap = settings.LLM_MAX_TOKENS * wanted.cap_factor
            question = Question(agent, prompt, post, image, cap, wanted.complaint)
        self.ready.append(Call(record, question, self.dialect))
