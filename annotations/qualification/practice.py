"""A practice record is served as a planted check is, from a blank form, and then explained."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Max
from django.utils import timezone

from annotations.browse import wording
from annotations.cases import blindness
from annotations.labelling import check, require_valid, settled_labels
from annotations.models import Claim
from annotations.qualification import marks
from annotations.qualification.standing import Standing, State, newcomer, standing_of
from annotations.quality.comparing import same_answer
from annotations.review import flags
from annotations.review.offers import Offer, blank_form
from curation.models import Dataset, Record
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import CONCRETE, EMPTY

WITHDRAWN = "This practice record has changed, or is no longer asked of you."


def next_offer(dataset: Dataset, standing: Standing) -> Offer | None:
    """The same until it is answered. One that is skipped or flagged comes again at the end."""
    mine = Claim.objects.filter(dataset=dataset, user=standing.user, kind=Claim.Kind.PRACTICE)
    if claim := mine.filter(outcome=Claim.Outcome.OPEN).first():
        claim.dataset = claim.record.dataset = dataset
        if _is_asked(claim, standing):
            return Offer(claim)
        mine.filter(pk=claim.pk).update(outcome=Claim.Outcome.RECALLED)
    if not standing.left:
        return None
    skips = mine.filter(outcome__in=(Claim.Outcome.SKIPPED, Claim.Outcome.FLAGGED))
    last_skip = dict(skips.values_list("record").annotate(Max("pk")))
    record = dataset.records.get(pk=min(standing.left, key=lambda pk: last_skip.get(pk, 0)))
    claim = Claim(dataset=dataset, record=record, user=standing.user, kind=Claim.Kind.PRACTICE)
    # No `attribute` is wrong in it.
    claim.planted = {"attribute": "", "proposal": blank_form(claim), "attempt": standing.attempt}
    claim.started_at = timezone.now()
    claim.save()
    return Offer(claim)


def why_withdrawn(claim: Claim) -> str:
    if claim.outcome not in (Claim.Outcome.OPEN, Claim.Outcome.RECALLED):
        return ""
    standing = newcomer(claim.dataset, claim.user) if claim.outcome == Claim.Outcome.OPEN else None
    return "" if standing and _is_asked(claim, standing) else WITHDRAWN


def _is_asked(claim: Claim, standing: Standing) -> bool:
    unchanged = marks.marked(claim.dataset).filter(settled_at__lte=claim.started_at)
    return (
        claim.record_id in standing.left
        and (claim.planted or {})["attempt"] == standing.attempt
        and unchanged.filter(pk=claim.record_id).exists()
    )


def answer(claim: Claim, body: Mapping[str, Any]) -> dict[str, Any]:
    """The rules apply as ever. Returns what the claim keeps."""
    return _scored(claim, require_valid(check(claim.record, body, {})).labels)


def exclude(claim: Claim, reason: str) -> dict[str, Any]:
    """A wrong answer. Only word of a minor reaches the record, as it does from anywhere."""
    if reason == flags.MINOR:
        flags.report(claim.record, claim.user, "", minor=True)
    return _scored(claim, None)


def _scored(claim: Claim, given: Mapping[str, Any] | None) -> dict[str, Any]:
    """An attribute that both leave empty earns no point, or empty forms would pass."""
    blindness.void(blindness.scored_checks().filter(user=claim.user_id, record=claim.record_id))
    settled, compared, points = settled_labels(claim.record), [], []
    for name, attribute in claim.dataset.scheme.items():
        truth, label = settled[name], given[name] if given else None
        is_right = label is not None and _agrees(attribute, truth, label)
        compared.append({"attribute": name, "given": label, "settled": truth, "right": is_right})
        if truth["state"] != EMPTY or (label and not is_right):
            points.append(is_right)
    result = {"compared": compared, "points": points or [given is not None]}
    return {"planted": (claim.planted or {}) | result}


def _agrees(attribute: Attribute, truth: Mapping[str, Any], given: Mapping[str, Any]) -> bool:
    is_same = same_answer(attribute, truth, given)
    return is_same and (given["state"] != CONCRETE or attribute.confirms(truth, given))


def settled_in_words(record: Record) -> list[tuple[str, wording.Phrase]]:
    labels = settled_labels(record).items()
    return [(wording.title(name), wording.label_phrase(label)) for name, label in labels]


def lesson(claim: Claim) -> dict[str, Any]:
    """An answer beside the settled labels, with the explanation."""
    explained = getattr(claim.record, "practice", None)
    return {
        "record": claim.record_id,
        "source_id": claim.record.external_id,
        "explanation": explained.explanation if explained else "",
        "labels": [_in_words(row) for row in (claim.planted or {})["compared"]],
    }


def _in_words(row: Mapping[str, Any]) -> dict[str, Any]:
    given = wording.label_phrase(row["given"]) if row["given"] else wording.Phrase("excluded")
    return {
        **row,
        "title": wording.title(row["attribute"]),
        "given_words": given._asdict(),
        "settled_words": wording.label_phrase(row["settled"])._asdict(),
    }


def feedback(claim: Claim) -> dict[str, Any]:
    """For the reply to an answer."""
    claim.refresh_from_db(fields=["planted"])
    standing = standing_of(claim.dataset, claim.user)
    return lesson(claim) | {"state": standing.state, "progress": progress(claim.dataset, standing)}


def progress(dataset: Dataset, standing: Standing) -> str:
    done, mark = len(standing.answers), f"{100 * dataset.pass_mark:g}%"
    # Rounded down, so that a score below the mark never reads as the mark.
    score = f"{int(100 * (standing.score or 0) + 1e-9)}%"
    if standing.is_qualified:
        return "You have passed. The records from here on are live."
    if standing.state == State.FAILED:
        return f"You scored {score}, and the pass mark is {mark}. An admin can let you try again."
    if not standing.left:
        return "The practice records are being revised. Ask an admin when you can begin."
    so_far = f", {score} right so far" if done else ""
    return f"{done} of {done + len(standing.left)} answered{so_far}. The pass mark is {mark}."
