"""When a run waits and tries again, and when it stops and asks for a person."""

from typing import NoReturn

from annotations.models import ProposalRun
from modeling.chat.refusals import Kind, Refusal
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Reschedule

# How many waits in a row, with no reply in between, pause a run.
WAITS = {Kind.BUSY: 20, Kind.FAULT: 5, Kind.UNREACHABLE: 3}
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60.0


def stop_for(run: ProposalRun, refusal: Refusal) -> NoReturn:
    """Reschedule the job, or fail it, which leaves the run paused with this reason."""
    row = ProposalRun.objects.filter(pk=run.pk)
    if run.setbacks >= WAITS.get(refusal.kind, 0):
        row.update(setbacks=0)
        raise UserError(refusal.reason)
    row.update(setbacks=run.setbacks + 1)
    backoff = min(FIRST_WAIT_SECONDS * 2**run.setbacks, LONGEST_WAIT_SECONDS)
    seconds = backoff if refusal.wait is None else max(refusal.wait, FIRST_WAIT_SECONDS)
    raise Reschedule(seconds, f"{refusal.reason} Trying again after {seconds:,.0f} s.")
