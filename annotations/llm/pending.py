"""Which records wait for which agent."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotations.llm.endpoint import current_endpoint
from annotations.models import Proposal, ProposalRun, Task
from curation.models import Record

UTILITY, PRIVACY = Proposal.Agent.UTILITY.value, Proposal.Agent.PRIVACY.value


def unreviewed(dataset_id: int) -> QuerySet[Record]:
    """A flagged record may be unfit to send anywhere, so it waits for its admin."""
    flagged = Task.objects.filter(record=OuterRef("pk"), state=Task.State.FLAGGED)
    return Record.objects.filter(~Exists(flagged), dataset_id=dataset_id, review__isnull=True)


def lacks(agent: str, failed_before: datetime | None = None) -> Q:
    """A failure is an answer too, unless it is older than `failed_before`."""
    answers = Proposal.objects.filter(record=OuterRef("pk"), agent=agent)
    if failed_before:
        answers = answers.filter(Q(content__isnull=False) | Q(created_at__gte=failed_before))
    return Q(~Exists(answers)) & (Q(question="") if agent == UTILITY else Q())


def lacks_for(run: ProposalRun, agent: str) -> Q:
    return lacks(agent, run.job.created_at if run.retry_failed else None)


def in_scope(run: ProposalRun) -> QuerySet[Record]:
    records = unreviewed(run.dataset_id).filter(lacks_for(run, PRIVACY) | lacks_for(run, UTILITY))
    return records.filter(source_id=run.source_id) if run.source_id else records


def may_be_sent() -> Q:
    return Q(pk__isnull=False) if current_endpoint().is_local else Q(source__allow_remote_llm=True)


def waiting(run: ProposalRun) -> QuerySet[Record]:
    return in_scope(run).filter(may_be_sent())


def next_agent(run: ProposalRun, record_id: int) -> str:
    """Asked before every call, so that a review or a withdrawn permission counts at once."""
    record = waiting(run).filter(pk=record_id)
    agents = (PRIVACY, UTILITY)
    return next((agent for agent in agents if record.filter(lacks_for(run, agent)).exists()), "")
