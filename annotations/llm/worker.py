"""The job behind a run. Threads make the calls; this one thread decides and writes."""

import queue
import threading
import time
from collections import deque
from dataclasses import asdict, dataclass
from typing import Any

from django.conf import settings

from annotations.context import rule_context
from annotations.llm import patience, pending, prompting, runs
from annotations.llm.client import Dialect, Question, ask
from annotations.llm.endpoint import Endpoint, current_endpoint
from annotations.llm.estimates import IMAGE_TOKENS, tokens_in
from annotations.llm.ledger import Ledger, hold_time
from annotations.llm.troubles import Kind, Trouble
from annotations.llm.verdicts import Ask, Settled, decide, read_completion
from annotations.models import ProposalRun
from curation.models import Record
from pairveil.errors import UserError
from pairveil.jobs.attempt import Attempt
from pairveil.jobs.registry import job
from pairveil.jobs.runner import repeating

TICK_SECONDS = 0.25
MAX_RECORD_SETBACKS = 5
MAX_FRUITLESS_IN_A_ROW = 25
_FRUITLESS = Trouble(
    Kind.PAUSE,
    "Many requests in a row gave nothing usable. Look at the failures, and check that the model "
    "reads images and can write JSON.",
)
_OTHER_ENDPOINT = Trouble(
    Kind.UNREACHABLE,
    "The worker is not set to this run's endpoint. Give it the same OPENAI_BASE_URL and "
    "PAIRVEIL_LLM_MODEL.",
)
_OVER_BUDGET = Trouble(Kind.PAUSE, "The next call could go over the budget. Raise it to go on.")


@job(runs.JOB, queue="llm", max_failures=5)
def propose(attempt: Attempt) -> dict[str, Any]:
    run = ProposalRun.objects.select_related("job").get(job=attempt.job)
    if run.cancelled:
        raise UserError("This run was cancelled. Start another on the Proposals page.")
    endpoint = current_endpoint() if settings.LLM_BASE_URL else None
    if endpoint is None or (endpoint.host, endpoint.model) != (run.host, run.model):
        patience.stop_for(run, _OTHER_ENDPOINT)
    with endpoint.connect(settings.LLM_TIMEOUT) as client:
        trouble = Worker(attempt, run, endpoint, client).work()
    if trouble:
        patience.stop_for(run, trouble)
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
    def __init__(self, attempt: Attempt, run: ProposalRun, endpoint: Endpoint, client: Any) -> None:
        self.attempt, self.run, self.endpoint, self.client = attempt, run, endpoint, client
        self.ledger = Ledger(run, endpoint)
        self.dialect = Dialect(**run.dialect or {"cap_name": settings.LLM_CAP_NAME})
        self.ready: deque[Call] = deque()
        self.under_way: set[Call] = set()
        self.arrived: queue.Queue[tuple[Call, str | Trouble | Exception]] = queue.Queue()
        self.trouble: Trouble | None = None
        self.next_call_at = 0.0
        self.fruitless_in_a_row = 0

    def work(self) -> Trouble | None:
        """Go on until nothing is left, or until the trouble that is returned."""
        with repeating(self.ledger.renew, hold_time().total_seconds() / 4):
            try:
                while not self.trouble and self._has_work():
                    self._report()
                    self._send_what_may_go()
                    self._receive()
            finally:
                # Also on a pause or Ctrl-C: the calls under way are paid for.
                while self.under_way:
                    self._receive()
                self.ledger.release_all()
        return self.trouble if self.trouble and self.ledger.has_work_left() else None

    def _has_work(self) -> bool:
        return bool(self.under_way or self.ready or self.ledger.has_work_left())

    def _report(self) -> None:
        done = self.ledger.finished
        self.attempt.report("Asking the model", done, max(done, self.run.total))

    def _send_what_may_go(self) -> None:
        while len(self.under_way) < self.run.concurrency and not self.trouble:
            if time.monotonic() < self.next_call_at or not self.arrived.empty():
                return
            if not self.ready:
                if not (record := self.ledger.take_next()):
                    return
                self._advance(record)
            elif self._fits_budget(self.ready[0]):
                self._send(self.ready.popleft())
            else:
                self.trouble = None if self.under_way else _OVER_BUDGET
                return

    def _fits_budget(self, call: Call) -> bool:
        """Whether it would hold if this call and those under way all ran to their caps."""
        run = self.run
        if run.budget is None:
            return True
        if self.under_way and not run.calls:
            return False  # the first reply shows what an image really costs
        calls, usual = [call, *self.under_way], run.input_tokens // max(run.calls, 1)
        sent = run.input_tokens + sum(max(each.likely_input, usual) for each in calls)
        received = run.output_tokens + sum(each.question.cap for each in calls)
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
            self.arrived.put((call, ask(self.client, self.run.model, call.question, call.dialect)))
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
        if isinstance(outcome, Trouble):
            self._cope(call, outcome)
        else:
            self._keep(call, outcome)

    def _keep(self, call: Call, body: str) -> None:
        reply = read_completion(body)
        sent = reply.input_tokens or call.likely_input
        received = reply.output_tokens or tokens_in(reply.text)
        self.ledger.save_reply(call.record, call.question.agent, body, sent, received)
        if call.dialect != self.dialect:
            self.dialect = call.dialect
            ProposalRun.objects.filter(pk=self.run.pk).update(dialect=asdict(call.dialect))
        self._settle(call.record, call.question.agent)
        self._advance(call.record)

    def _cope(self, call: Call, trouble: Trouble) -> None:
        record, told = call.record, f"{trouble.reason} {trouble.detail}".strip()
        if trouble.kind is Kind.FILTERED:
            self.ledger.settle(record, call.question.agent, Settled(failure=trouble.reason))
            self._advance(record)
        elif trouble.kind is not Kind.REJECTED:
            self.trouble = patience.weightier(self.trouble, trouble)
            is_suspect = trouble.kind is Kind.FAULT
            if is_suspect and self.ledger.count_setback(record) >= MAX_RECORD_SETBACKS:
                self.ledger.finish(record, told)
        elif dialect := call.dialect.after_rejection(trouble.detail):
            self.ready.appendleft(Call(record, call.question, dialect))
        else:
            self.ledger.finish(record, told)
            self._count_outcome(is_usable=False)

    def _count_outcome(self, *, is_usable: bool) -> None:
        """A model that is unfit for the task must not be paid to fail a whole dataset."""
        self.fruitless_in_a_row = 0 if is_usable else self.fruitless_in_a_row + 1
        if self.fruitless_in_a_row >= MAX_FRUITLESS_IN_A_ROW:
            self.trouble = _FRUITLESS

    def _settle(self, record: Record, agent: str) -> Ask | None:
        """Turn the stored replies into a proposal or a failure, or say how to ask again."""
        bodies = self.ledger.open_replies(record, agent).values_list("body", flat=True)
        verdict = decide(agent, list(bodies), rule_context(record, record.dataset))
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
            image_url = prompting.image_as_url(record.image)
        except (OSError, UserError):
            self.ledger.finish(record, "Its image cannot be read. Import the image again.")
            return
        question = Question(
            agent,
            self.run.prompts[agent]["text"],
            prompting.post_as_data(record),
            image_url,
            settings.LLM_MAX_TOKENS * wanted.cap_factor,
            wanted.complaint,
        )
        self.ready.append(Call(record, question, self.dialect))
