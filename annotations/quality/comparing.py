"""What became of a proposal: accepted as it was, edited around the same answer, or rejected."""

from collections.abc import Mapping
from typing import Any

from annotations.labelling import NO_LABEL
from annotations.models import Claim
from annotations.rules import Checked, fold
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import CONCRETE

ACCEPTED, EDITED, REJECTED = ("accepted", "edited", "rejected")
UTILITY = "utility"

Part = Mapping[str, Any]

# What a reviewer enters. The rules compute the rest of a label from these and its kind's fields.
_ENTERED = ("state", "value", "subject", "quote", "note", "hardness", "certainty")


def verdicts(claim: Claim, checked: Checked) -> dict[str, str] | None:
    """One verdict for each part that was proposed, whether or not the reviewer saw it."""
    found = {}
    if claim.utility_proposal:
        found[UTILITY] = _utility_verdict(claim.utility_proposal.content or {}, checked.utility)
    if claim.privacy_proposal:
        labels = claim.privacy_proposal.content or {}
        for name, attribute in claim.dataset.scheme.items():
            if name in labels:
                proposed = labels[name] or NO_LABEL
                found[name] = label_verdict(attribute, proposed, checked.labels[name])
    return dict(sorted(found.items())) or None


def label_verdict(attribute: Attribute, proposed: Part, stored: Part) -> str:
    if not same_answer(attribute, proposed, stored):
        return REJECTED
    # To draw boxes where none were proposed finds no fault with the proposal.
    boxes = ("regions",) if proposed.get("regions") else ()
    entered = (*_ENTERED, *boxes, *attribute.extra_fields)
    return ACCEPTED if all(proposed.get(key) == stored.get(key) for key in entered) else EDITED


def same_answer(attribute: Attribute, one: Part, other: Part) -> bool:
    """The same state and, if concrete, an answer in common, such as a place's country."""
    answers = attribute.answers
    is_same_state = one.get("state") == other.get("state")
    return is_same_state and (one.get("state") != CONCRETE or bool(answers(one) & answers(other)))


def mends(attribute: Attribute, wrong: Part, truth: Part, given: Part) -> bool:
    """Whether `given` drops a planted error for the settled answer, and not for another error."""
    if same_answer(attribute, wrong, given) or not same_answer(attribute, truth, given):
        return False
    return given["state"] != CONCRETE or attribute.confirms(truth, given)


def _utility_verdict(proposed: Part, stored: Part) -> str:
    same_question = fold(proposed.get("question", "")) == fold(stored["question"])
    offered, kept = (set(map(fold, part.get("answers", []))) for part in (proposed, stored))
    if same_question and offered == kept:
        return ACCEPTED
    return EDITED if same_question or offered & kept else REJECTED
