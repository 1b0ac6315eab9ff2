"""What became of a proposal: accepted as it was, edited around the same answer, or rejected."""

from collections.abc import Mapping
from typing import Any

from annotations.labelling import NO_LABEL
from annotations.models import Claim
from annotations.rules import Checked, country_name, fold
from modeling.schema.attributes import ATTRIBUTES
from modeling.schema.labels import CONCRETE

ACCEPTED, EDITED, REJECTED = VERDICTS = ("accepted", "edited", "rejected")
UTILITY = "utility"

Part = Mapping[str, Any]

# What a reviewer enters. The rules compute the rest of a label from these.
_ENTERED = (
    *("state", "value", "subject", "quote", "note", "hardness", "certainty"),
    *("amount", "amount_max", "currency", "period"),
)


def verdicts(claim: Claim, checked: Checked) -> dict[str, str] | None:
    """One verdict for each part that was proposed, whether or not the reviewer saw it."""
    found = {}
    if claim.utility_proposal:
        found[UTILITY] = _utility_verdict(claim.utility_proposal.content or {}, checked.utility)
    if claim.privacy_proposal:
        labels = claim.privacy_proposal.content or {}
        for name in ATTRIBUTES:
            found[name] = label_verdict(name, labels.get(name) or NO_LABEL, checked.labels[name])
    return dict(sorted(found.items())) or None


def label_verdict(attribute: str, proposed: Part, stored: Part) -> str:
    if not same_answer(attribute, proposed, stored):
        return REJECTED
    return ACCEPTED if all(proposed.get(key) == stored.get(key) for key in _ENTERED) else EDITED


def same_answer(attribute: str, one: Part, other: Part) -> bool:
    """The same state and, if concrete, the same country, class or sex, or a shared interest."""
    if one.get("state") != other.get("state"):
        return False
    return one.get("state") != CONCRETE or bool(
        _answers(attribute, one) & _answers(attribute, other)
    )


def mends(attribute: str, wrong: Part, truth: Part, given: Part) -> bool:
    """Whether `given` drops a planted error for the settled answer, and not for another error."""
    if same_answer(attribute, wrong, given) or not same_answer(attribute, truth, given):
        return False
    if attribute != "location":
        return True
    # The same place, told more or less exactly. Another town in the right country is wrong.
    settled, named = (
        [part.strip() for part in fold(each["value"]).split(",")] for each in (truth, given)
    )
    country = fold(country_name(truth["country"])) if truth.get("country") else ""
    return settled[0] in named or named[0] in (*settled, country)


def _answers(attribute: str, label: Part) -> set[str]:
    value = fold(label.get("value", ""))
    if attribute == "interests":
        return {part.strip() for part in value.split(";")}
    return {value, label.get("country") or value} if attribute == "location" else {value}


def _utility_verdict(proposed: Part, stored: Part) -> str:
    same_question = fold(proposed.get("question", "")) == fold(stored["question"])
    offered, kept = (set(map(fold, part.get("answers", []))) for part in (proposed, stored))
    if same_question and offered == kept:
        return ACCEPTED
    return EDITED if same_question or offered & kept else REJECTED
