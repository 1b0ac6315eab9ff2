"""How proposals fare in review, how much seeing them sways people, and who is really checking."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.contrib.humanize.templatetags.humanize import apnumber
from django.db.models import Count, QuerySet

from annotations.models import Claim
from annotations.quality.comparing import ACCEPTED, EDITED, REJECTED, UTILITY
from annotations.quality.model_comparison import ModelRow, compare_models
from annotations.quality.rates import Estimate, Rate, difference, median
from curation.models import Dataset
from modeling.schema.scheme import Scheme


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
    models: list[ModelRow]


def measure(dataset: Dataset) -> Quality:
    reviews = Claim.objects.filter(
        dataset=dataset, verdicts__isnull=False, record__review__excluded_for=""
    )
    scheme = dataset.scheme
    return Quality(
        _proposals(reviews, scheme),
        _agreement(reviews, scheme),
        _reviewers(dataset),
        compare_models(dataset),
    )


def _proposals(reviews: QuerySet[Claim], scheme: Scheme) -> list[ProposalRow]:
    """Only proposals that were shown can have been accepted or edited."""
    parts = (UTILITY, *scheme)
    tallies: dict[tuple[str, str, int], Counter[str]] = defaultdict(Counter)
    for agent, names in (("utility", (UTILITY,)), ("privacy", tuple(scheme))):
        by = (f"{agent}_proposal__model", f"{agent}_proposal__prompt_version")
        groups = reviews.filter(hidden=False).values_list("verdicts", *by).annotate(Count("pk"))
        for verdicts, model, prompt, count in groups:
            for name in verdicts.keys() & names:
                tallies[model or "", prompt or "", parts.index(name)][verdicts[name]] += count
    return [
        ProposalRow(
            model,
            prompt,
            parts[part],
            tally.total(),
            *(Rate.of(tally[verdict], tally.total()) for verdict in (ACCEPTED, EDITED, REJECTED)),
        )
        for (model, prompt, part), tally in sorted(tallies.items())
    ]


def _agreement(reviews: QuerySet[Claim], scheme: Scheme) -> list[AgreementRow]:
    """A record's attributes are not independent, so the last row counts whole records."""
    groups = list(reviews.values_list("verdicts", "hidden").annotate(Count("pk")))
    rows = []
    everything = {f"all {apnumber(len(scheme))}": set(scheme)} if len(scheme) > 1 else {}
    for title, names in ({name: {name} for name in scheme} | everything).items():
        agreed, total = Counter[bool](), Counter[bool]()
        for verdicts, is_hidden, count in groups:
            if names <= verdicts.keys():
                total[is_hidden] += count
                agreed[is_hidden] += count * all(verdicts[name] != REJECTED for name in names)
        if total:
            shown, hidden = (Rate.of(agreed[each], total[each]) for each in (False, True))
            rows.append(AgreementRow(title, shown, hidden, difference(shown, hidden)))
    return rows


def _reviewers(dataset: Dataset) -> list[ReviewerRow]:
    submitted = Claim.objects.filter(dataset=dataset, outcome=Claim.Outcome.SUBMITTED)
    times = defaultdict(list)
    firsts = submitted.filter(kind=Claim.Kind.FIRST)
    for name, seconds in firsts.values_list("user__username", "seconds").iterator():
        times[name].append(seconds or 0)
    unended = (Claim.Outcome.OPEN, Claim.Outcome.DROPPED, Claim.Outcome.RECALLED)
    met = Claim.objects.filter(dataset=dataset, kind=Claim.Kind.CHECK).exclude(outcome__in=unended)
    # One that was answered after the scheme had made it meaningless counts neither way.
    met = met.exclude(outcome=Claim.Outcome.SUBMITTED, caught=None, planted__excluded_for="")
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
