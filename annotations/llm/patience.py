"""When a run waits and tries again, and when it stops and asks for a person."""

from typing import NoReturn

from annotations.llm.troubles import Kind, Trouble
from annotations.models import ProposalRun
from pairveil.errors import UserError
from pairveil.jobs.attempt import Reschedule

# How many waits in a row, with no reply in between, a run sits through.
WAITS = {Kind.BUSY: 20, Kind.FAULT: 5, Kind.UNREACHABLE: 3}
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60.0


def stop_for(run: ProposalRun, trouble: Trouble) -> NoReturn:
    """Reschedule the job, or fail it, which leaves the run paused with this reason."""
    row = ProposalRun.objects.filter(pk=run.pk)
    if run.setbacks >= WAITS.get(trouble.kind, 0):
        row.update(setbacks=0)
        raise UserError(trouble.reason)
    row.update(setbacks=run.setbacks + 1)
    backoff = min(FIRST_WAIT_SECONDS * 2**run.setbacks, LONGEST_WAIT_SECONDS)
    seconds = backoff if trouble.wait is None else max(trouble.wait, FIRST_WAIT_SECONDS)
    raise Reschedule(seconds, f"{trouble.reason} Trying again in {seconds:,.0f} s")


def weightier(first: Trouble | None, second: Trouble) -> Trouble:
    """Of two calls' troubles, the one that decides: a pause, or else the longer wait."""
    troubles = filter(None, (first, second))
    return max(troubles, key=lambda each: (each.kind is Kind.PAUSE, each.wait or 0))
