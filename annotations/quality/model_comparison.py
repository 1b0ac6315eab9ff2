"""Each model's newest proposals against the settled labels, whether or not anyone saw them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from annotations.labelling import NO_LABEL
from annotations.models import Claim, Label, Proposal, Review
from annotations.quality.comparing import same_answer
from annotations.quality.rates import Rate
from curation.models import Dataset
from modeling.schema.labels import CONCRETE

# What the reviewer started from: no proposal, this model's, another's, or it is not known.
ANCHORS = (NONE, THIS, OTHER, UNKNOWN) = ("none", "this", "other", "unknown")
_RECORDS_AT_ONCE = 900

# A model's name and its prompt's version.
Model = tuple[str, str]


@dataclass(frozen=True)
class ModelRow:
    attribute: str
    model: str
    prompt_version: str
    anchor: str
    agreement: Rate | None
    # Of the model's concrete labels, and of the reviewers'. Most labels are empty, and easy.
    precision: Rate | None
    recall: Rate | None


def compare_models(dataset: Dataset) -> list[ModelRow]:
    """An attribute that a model names for only some records counts as empty on the others."""
    scheme = dataset.scheme
    tallies: dict[tuple[str, Model, str], Counter[str]] = defaultdict(Counter)
    named: set[tuple[str, Model]] = set()
    for model, anchor, proposed, settled in _pairs(dataset):
        named.update((name, model) for name in proposed)
        for name, truth in settled.items():
            label = proposed.get(name) or NO_LABEL
            agrees, tally = same_answer(scheme[name], label, truth), tallies[name, model, anchor]
            tally["records"] += 1
            tally["agreed"] += agrees
            tally["proposed"] += label["state"] == CONCRETE
            tally["settled"] += truth["state"] == CONCRETE
            tally["found"] += agrees and truth["state"] == CONCRETE
    return [
        ModelRow(
            name,
            *model,
            anchor,
            Rate.of(tally["agreed"], tally["records"]),
            Rate.of(tally["found"], tally["proposed"]),
            Rate.of(tally["found"], tally["settled"]),
        )
        for name in scheme
        for anchor in ANCHORS
        for model in sorted(model for attribute, model in named if attribute == name)
        if (tally := tallies[name, model, anchor])
    ]


def _pairs(dataset: Dataset) -> Iterator[tuple[Model, str, Any, Mapping[str, Any]]]:
    """For each reviewed record and model: the anchor, what it proposed, and what was settled."""
    usable = Proposal.objects.filter(agent=Proposal.Agent.PRIVACY, content__isnull=False)
    reviews = Review.objects.filter(
        record__dataset=dataset, excluded_for="", record__in=usable.values("record")
    )
    rows = reviews.values_list("record", "reviewer", "unassessed").iterator()
    while batch := {pk: rest for pk, *rest in islice(rows, _RECORDS_AT_ONCE)}:
        settled = {
            pk: {name: NO_LABEL for name in dataset.scheme if name not in unassessed}
            for pk, (_, unassessed) in batch.items()
        }
        labels = Label.objects.filter(record__in=batch, attribute__in=dataset.scheme, retired=False)
        inherited = {pk for pk, (reviewer, _) in batch.items() if reviewer is None}
        fields = ("record", "attribute", "data", "awaits_correction", "inherited")
        for pk, name, data, is_in_doubt, is_inherited in labels.values_list(*fields):
            settled[pk][name] = data
            if is_in_doubt:
                del settled[pk][name]
            if is_inherited:
                inherited.add(pk)
        seen = _seen(list(batch))
        proposals = usable.filter(record__in=batch).order_by("pk")
        stored = proposals.values_list("record", "model", "prompt_version", "content")
        newest = {(pk, (model, prompt)): content for pk, model, prompt, content in stored}
        for (pk, model), content in newest.items():
            unseen = OTHER if seen[pk] else UNKNOWN if pk in inherited else NONE
            yield model, THIS if model in seen[pk] else unseen, content, settled[pk]


def _seen(records: list[int]) -> dict[int, set[Any]]:
    """The models whose labels were put before someone who then submitted the record."""
    claims = Claim.objects.filter(record__in=records, planted__isnull=True)
    writers = set(claims.filter(outcome=Claim.Outcome.SUBMITTED).values_list("record", "user"))
    seen = defaultdict(set)
    for pk, user, *model in claims.filter(hidden=False, privacy_proposal__isnull=False).values_list(
        "record", "user", "privacy_proposal__model", "privacy_proposal__prompt_version"
    ):
        if (pk, user) in writers:
            seen[pk].add(tuple(model))
    return seen
