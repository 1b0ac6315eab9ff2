"""How proposals fare in review, how much seeing them sways people, and who is really checking."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count

from annotations.models import Claim
from annotations.quality.comparing import ACCEPTED, EDITED, REJECTED, UTILITY
from annotations.quality.estimates import Estimate, Rate, difference, median
from curation.models import Dataset
from modeling.schema.attributes import ATTRIBUTES

ALL_FOUR = "all four"
_PARTS = (UTILITY, *ATTRIBUTES)


@dataclass(frozen=True)
class ProposalRow:
    model: str
    prompt_version: str
    attribute: str
    reviewed: int
    accepted: Rate | None
    edited: Rate | None
    rejected: Rate | None


@dataclass(frozen=True)
class AgreementRow:
    attribute: str
    shown: Rate | None
    hidden: Rate | None
    difference: Estimate | None


@dataclass(frozen=True)
class ReviewerRow:
    name: str
    reviews: int
    seconds: Estimate | None
    # Of all the checks that they met.
    caught: Rate | None
    # The checks that they flagged, excluded or skipped.
    passed_on: int


@dataclass(frozen=True)
class Quality:
    proposals: list[ProposalRow]
    agreement: list[AgreementRow]
    reviewers: list[ReviewerRow]


class _Group(NamedTuple):
    """The reviews that had the same proposers and ended the same way."""

    verdicts: dict[str, str]
    hidden: bool
    utility_by: tuple[str, str]
    privacy_by: tuple[str, str]
    size: int


def measure(dataset: Dataset) -> Quality:
    groups = list(_groups(dataset))
    return Quality(_proposals(groups), _agreement(groups), _reviewers(dataset))


def _groups(dataset: Dataset) -> Iterator[_Group]:
    judged = Claim.objects.filter(dataset=dataset, verdicts__isnull=False)
    rows = judged.filter(record__review__excluded_for="").values_list(
        "verdicts",
        "hidden",
        "utility_proposal__model",
        "utility_proposal__prompt_version",
        "privacy_proposal__model",
        "privacy_proposal__prompt_version",
    )
    for verdicts, hidden, *by, size in rows.annotate(size=Count("pk")):
        names = [each or "" for each in by]
        yield _Group(verdicts, hidden, (names[0], names[1]), (names[2], names[3]), size)


def _proposals(groups: list[_Group]) -> list[ProposalRow]:
    """Only proposals that were shown can have been accepted or edited."""
    tallies: dict[tuple[str, str, int], Counter[str]] = defaultdict(Counter)
    for group in groups:
        for part, verdict in () if group.hidden else group.verdicts.items():
            model, prompt = group.utility_by if part == UTILITY else group.privacy_by
            tallies[model, prompt, _PARTS.index(part)][verdict] += group.size
    return [
        ProposalRow(
            model,
            prompt,
            _PARTS[part],
            tally.total(),
            *(Rate.of(tally[verdict], tally.total()) for verdict in (ACCEPTED, EDITED, REJECTED)),
        )
        for (model, prompt, part), tally in sorted(tallies.items())
    ]


def _agreement(groups: list[_Group]) -> list[AgreementRow]:
    """A record's attributes are not independent, so the overall row counts whole records."""
    labelled = [group for group in groups if set(ATTRIBUTES) <= group.verdicts.keys()]
    rows = []
    for name in (*ATTRIBUTES, ALL_FOUR) if labelled else ():
        parts = ATTRIBUTES if name == ALL_FOUR else (name,)
        shown = _agreeing([group for group in labelled if not group.hidden], parts)
        hidden = _agreeing([group for group in labelled if group.hidden], parts)
        rows.append(AgreementRow(name, shown, hidden, difference(shown, hidden)))
    return rows


def _agreeing(groups: list[_Group], parts: tuple[str, ...]) -> Rate | None:
    agree = [each for each in groups if all(each.verdicts[part] != REJECTED for part in parts)]
    return Rate.of(sum(each.size for each in agree), sum(each.size for each in groups))


def _reviewers(dataset: Dataset) -> list[ReviewerRow]:
    submitted = Claim.objects.filter(dataset=dataset, outcome=Claim.Outcome.SUBMITTED)
    times = defaultdict(list)
    firsts = submitted.filter(kind=Claim.Kind.FIRST)
    for name, seconds in firsts.values_list("user__username", "seconds").iterator():
        times[name].append(seconds or 0)
    unended = (Claim.Outcome.OPEN, Claim.Outcome.DROPPED)
    met = Claim.objects.filter(dataset=dataset, kind=Claim.Kind.CHECK).exclude(outcome__in=unended)
    # `caught` is None for a check that was given no answer.
    results: dict[str, Counter[bool | None]] = defaultdict(Counter)
    for name, caught, count in met.values_list("user__username", "caught").annotate(Count("pk")):
        results[name][caught] = count
    return [
        ReviewerRow(
            name,
            len(times[name]),
            median(times[name]),
            Rate.of(results[name][True], results[name].total()),
            results[name][None],
        )
        for name in sorted(times.keys() | results.keys())
    ]
