"""Which records wait for which agent."""

from datetime import datetime
from itertools import pairwise

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotations.llm.endpoint import current_endpoint
from annotations.models import Proposal, ProposalRun, Task
from annotations.schemes.versions import every_version
from curation.models import Dataset, Record

UTILITY, PRIVACY = Proposal.Agent.UTILITY.value, Proposal.Agent.PRIVACY.value


def open_records(dataset_id: int) -> QuerySet[Record]:
    """Those with something to review. A flagged one may be unfit to send, so it waits."""
    flagged = Task.objects.filter(record=OuterRef("pk"), state=Task.State.FLAGGED)
    is_open = Q(review=None) | Q(review__excluded_for="") & ~Q(review__unassessed=[])
    return Record.objects.filter(~Exists(flagged), is_open, dataset_id=dataset_id)


def additions(dataset: Dataset) -> dict[str, datetime]:
    """When each of today's attributes joined the scheme, unless it was there from the start."""
    added: dict[str, datetime] = {}
    for before, after in pairwise(every_version(dataset)):
        added |= dict.fromkeys(after.scheme.keys() - before.scheme.keys(), after.at)
    return {name: at for name, at in added.items() if name in dataset.scheme}


def lacks(dataset: Dataset, agent: str, failed_before: datetime | None = None) -> Q:
    """A failure is an answer too, unless it is older than `failed_before`."""
    answers = Proposal.objects.filter(record=OuterRef("pk"), agent=agent)
    if failed_before:
        answers = answers.filter(Q(content__isnull=False) | Q(created_at__gte=failed_before))
    if agent == UTILITY:
        return Q(~Exists(answers), question="", review=None)
    for name, at in additions(dataset).items():
        answers = answers.filter(Q(created_at__gte=at) | Q(content__has_key=name))
    return Q(~Exists(answers))


def lacks_for(run: ProposalRun, agent: str) -> Q:
    return lacks(run.dataset, agent, run.job.created_at if run.retry_failed else None)


def in_scope(run: ProposalRun) -> QuerySet[Record]:
    records = open_records(run.dataset_id).filter(lacks_for(run, PRIVACY) | lacks_for(run, UTILITY))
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
