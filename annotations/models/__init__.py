from annotations.models.campaign import Assignment, PracticeRecord, Qualification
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
from annotations.models.work import Work

__all__ = [
    "Assignment",
    "Change",
    "Claim",
    "Example",
    "Flag",
    "Label",
    "Message",
    "Notice",
    "Opinion",
    "PracticeRecord",
    "Proposal",
    "ProposalRun",
    "Qualification",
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
    "Work",
]
