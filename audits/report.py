"""An audit's figures, as plain data. Rates are fractions, and None where they are undefined."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any, NamedTuple

from django.db.models import Count, F, FilteredRelation, Q

from annotations.rejections import says_the_same
from audits import agreement, targets
from audits.models import ERRORS, Audit, Basis, Item, Verdict
from audits.progress import progress
from modeling.schema.attributes import ATTRIBUTES
from modeling.schema.labels import CONCRETE
from pairveil.core.intervals import exact_interval

# Releases keep reports, so `audits.tables` has to read every version.
FORMAT_VERSION = 1
Report = dict[str, Any]
# The report's key for each attribute whose kinds of evidence are counted apart.
EVIDENCE_KEYS = {f"{name}_evidence": name for name in ATTRIBUTES if ATTRIBUTES[name].evidence_types}


class Outcome(NamedTuple):
    attribute: str
    basis: str
    # Blank until the item is settled.
    verdict: str
    # None while the item has an unfilled seat.
    tally: agreement.Tally | None


def audit_report(audit: Audit) -> Report:
    """It holds no record content. Only "auditors" names people."""
    # Progress is read first, so that a report which says "finished" holds every verdict.
    done = progress(audit)
    outcomes = _outcomes(audit)
    attributes = {}
    for name in (name for name in ATTRIBUTES if name in audit.population):
        own = [each for each in outcomes if each.attribute == name]
        attributes[name] = _rates(sum(audit.population[name].values()), own) | _agreement(own)
    inherited = sum(bases.get(Basis.INHERITED, 0) for bases in audit.population.values())
    return {
        "format_version": FORMAT_VERSION,
        "name": audit.name,
        "dataset": audit.dataset.name,
        "synthetic": audit.dataset.synthetic,
        "created": audit.created_at.date().isoformat(),
        "seed": audit.seed,
        "rules_version": audit.rules_version,
        "own_labels": audit.own_labels,
        "closed": audit.closed,
        "finished": done["finished"],
        "progress": done,
        "attributes": attributes,
        "total": _total(list(attributes.values()), outcomes),
        **{key: _by_evidence(audit, name, outcomes) for key, name in EVIDENCE_KEYS.items()},
        "inherited": _rates(
            inherited, [each for each in outcomes if each.basis == Basis.INHERITED]
        ),
        "target": _target(audit.target, attributes, done["finished"]),
        "auditors": _auditors(audit),
        **_changes(audit),
    }


def _outcomes(audit: Audit) -> list[Outcome]:
    given: dict[int, Counter[str]] = defaultdict(Counter)
    for item, verdict in audit.seats.revealed().values_list("item", "verdict"):
        given[item][verdict] += 1
    tallies = {item: tuple(counts[each] for each in Verdict) for item, counts in given.items()}
    items = audit.items.values_list("pk", "attribute", "basis", "verdict")
    return [Outcome(name, basis, verdict, tallies.get(pk)) for pk, name, basis, verdict in items]


def _rates(annotations: int, outcomes: list[Outcome]) -> dict[str, Any]:
    verdicts = Counter(each.verdict for each in outcomes if each.verdict)
    audited, errors = verdicts.total(), sum(verdicts[error] for error in ERRORS)
    return {
        "annotations": annotations,
        "sampled": len(outcomes),
        "audited": audited,
        "errors": errors,
        **{error.value: verdicts[error] for error in ERRORS},
        "error_rate": errors / audited if audited else None,
        "interval": list(exact_interval(errors, audited)),
    }


def _agreement(outcomes: list[Outcome]) -> dict[str, Any]:
    tallies = [each.tally for each in outcomes if each.tally]
    return {
        "judged": len(tallies),
        "unanimous": _mean(max(tally) == sum(tally) for tally in tallies),
        "fleiss_kappa": agreement.fleiss_kappa(tallies),
        "krippendorff_alpha": agreement.krippendorff_alpha(tallies),
        "gwet_ac1": agreement.gwet_ac1(tallies),
    }


def _total(rows: list[dict[str, Any]], outcomes: list[Outcome]) -> dict[str, Any]:
    rated = [row for row in rows if row["audited"]]
    weights = [row["annotations"] for row in rated]
    weighted = fmean([row["error_rate"] for row in rated], weights) if rated else None
    return {
        **_rates(sum(row["annotations"] for row in rows), outcomes),
        "weighted_error_rate": weighted,
        **_agreement(outcomes),
        "unanimous_macro": _mean(row["unanimous"] for row in rows if row["judged"]),
    }


def _by_evidence(audit: Audit, attribute: str, outcomes: list[Outcome]) -> dict[str, Any]:
    counts = audit.population.get(attribute)
    if not counts:
        return {}
    own = [each for each in outcomes if each.attribute == attribute]
    bases = (*ATTRIBUTES[attribute].evidence_types, *filter(counts.get, Basis.values))
    return {
        basis: _rates(counts.get(basis, 0), [each for each in own if each.basis == basis])
        for basis in bases
    }


def _target(rate: float | None, attributes: dict[str, Any], finished: bool) -> Report | None:
    """Pass or fail is known only at the end: stopping at good figures would void the 95%."""
    if rate is None:
        return None
    limits = {
        name: targets.highest_rate(row["errors"], row["audited"], row["annotations"])
        for name, row in attributes.items()
        if row["annotations"]
    }
    return {
        "error_rate": rate,
        "confidence": 1 - targets.TAIL,
        "passed": max(limits.values()) < rate if finished else None,
        "attributes": {
            name: {"upper_limit": limit, "passed": limit < rate if finished else None}
            for name, limit in limits.items()
        },
    }


def _auditors(audit: Audit) -> list[dict[str, Any]]:
    error, final_error = Q(verdict__in=ERRORS), Q(item__verdict__in=ERRORS)
    rows = (
        audit.seats.revealed()
        .filter(item__state=Item.State.SETTLED)
        .values(name=F("user__username"))
        .annotate(
            verdicts=Count("pk"),
            matched=Count("pk", filter=Q(verdict=F("item__verdict"))),
            missed_errors=Count("pk", filter=final_error & ~error),
            false_alarms=Count("pk", filter=error & ~final_error),
        )
    )
    return [
        {**row, "agreement": row["matched"] / row["verdicts"]}
        for row in sorted(rows, key=lambda row: row["name"])
    ]


def _changes(audit: Audit) -> Report:
    """What has become of the sampled labels. Each is in `changes` at most once."""
    same_attribute = Q(record__labels__attribute=F("attribute"))
    items = audit.items.annotate(now=FilteredRelation("record__labels", condition=same_attribute))
    fates = ("erased", "excluded", "edited", "awaiting_correction", "corrected", "kept")
    counts, kept_as_targets = dict.fromkeys(fates, 0), 0
    label_now = ("now__data", "now__awaits_correction", "now__kept")
    for sampled, sent_back, excluded, now, awaits, kept in items.values_list(
        "label", "sent_back", "record__review__excluded_for", *label_now
    ):
        if sampled is None:
            counts["erased"] += 1
        elif excluded:
            counts["excluded"] += 1
        elif not sent_back:
            counts["edited"] += now != sampled
        elif not says_the_same(sampled, now):
            counts["corrected"] += 1
        elif awaits and not kept:
            counts["awaiting_correction"] += 1
        else:
            counts["kept"] += 1
            kept_as_targets += not awaits and now["state"] == CONCRETE
    return {"changes": counts, "kept_as_targets": kept_as_targets}


def _mean(values: Iterable[float]) -> float | None:
    values = list(values)
    return fmean(values) if values else None
