from annotations.models.cases import Example, Message, Notice
from annotations.models.claims import Claim
from annotations.models.flags import Flag
from annotations.models.labels import Change, Label, Review, Vote
from annotations.models.proposals import Proposal
from annotations.models.runs import ProposalRun, Reply, RunItem
from annotations.models.schemes import SchemeReading, SchemeVersion
from annotations.models.scores import Score, ScoredConcept, Scoring
from annotations.models.search import SearchText
from annotations.models.tasks import Opinion, Task

__all__ = [
    "Change",
    "Claim",
    "Example",
    "Flag",
    "Label",
    "Message",
    "Notice",
    "Opinion",
    "Proposal",
    "ProposalRun",
    "Reply",
    "Review",
    "RunItem",
    "SchemeReading",
    "SchemeVersion",
    "Score",
    "ScoredConcept",
    "Scoring",
    "SearchText",
    "Task",
    "Vote",
]
