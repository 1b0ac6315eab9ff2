"""An audit's figures, as plain data. Rates are fractions, and None where they are undefined."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any, NamedTuple

from django.db.models import Count, F, Q

from annotations.labelling import NO_LABEL
from annotations.models import Label
from annotations.rejections import says_the_same
from audits import recall, targets
from audits.models import ERRORS, Audit, Basis, Item, Verdict
from audits.progress import progress
from audits.sampled import carrier_of, is_unchanged, scheme_of
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import CONCRETE
from pairveil.core import agreement
from pairveil.core.intervals import exact_interval

# Releases keep reports, so `audits.tables` has to read every version.
FORMAT_VERSION = 1
Report = dict[str, Any]
# Follows the name of an attribute whose kinds of evidence are counted apart, as a report's key.
EVIDENCE = "_evidence"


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
    every = _outcomes(audit)
    outcomes = [each for each in every if each.basis != Basis.EMPTY]
    scheme, attributes = scheme_of(audit), {}
    for name in (name for name in scheme if name in audit.population):
        own = [each for each in outcomes if each.attribute == name]
        attributes[name] = _rates(sum(audit.population[name].values()), own) | _agreement(own)
    missed = {
        name: _missed(audit.empty_population[name], attributes.get(name), name, every)
        for name in scheme
        if name in audit.empty_population
    }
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
        **({"missed": missed} if missed else {}),
        "total": _total(list(attributes.values()), outcomes),
        **{
            name + EVIDENCE: _by_evidence(audit, each, outcomes)
            for name, each in scheme.items()
            if each.evidence_types
        },
        "inherited": _rates(
            inherited, [each for each in outcomes if each.basis == Basis.INHERITED]
        ),
        "target": _target(audit.target, attributes, missed, done["finished"]),
        "auditors": _auditors(audit),
        **_changes(audit),
    }


def evidence_keys(report: Report) -> list[str]:
    return [key for key in report if key.endswith(EVIDENCE)]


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


def _missed(
    counts: dict[str, int], labels: Report | None, name: str, outcomes: list[Outcome]
) -> dict[str, Any]:
    """The attribute's empty labels. `labels` is its row for the others, if they were sampled."""
    own = [each for each in outcomes if (each.attribute, each.basis) == (name, Basis.EMPTY)]
    row = {"empty": counts["empty"]} | _rates(counts["annotations"], own) | _agreement(own)
    return row | recall.estimate(labels or _rates(counts["annotations"], []), row)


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


def _by_evidence(audit: Audit, attribute: Attribute, outcomes: list[Outcome]) -> dict[str, Any]:
    counts = audit.population.get(attribute.name)
    if not counts:
        return {}
    own = [each for each in outcomes if each.attribute == attribute.name]
    bases = (*attribute.evidence_types, *filter(counts.get, Basis.values))
    return {
        basis: _rates(counts.get(basis, 0), [each for each in own if each.basis == basis])
        for basis in bases
    }


def _target(
    rate: float | None, attributes: Report, missed: Report, finished: bool
) -> Report | None:
    """Pass or fail is known only at the end: stopping at good figures would void the 95%."""
    if rate is None:
        return None

    def results(rows: Report, total: str) -> Report:
        limits = {
            name: targets.highest_rate(row["errors"], row["audited"], row[total])
            for name, row in rows.items()
            if row[total]
        }
        return {
            name: {"upper_limit": limit, "passed": limit < rate if finished else None}
            for name, limit in limits.items()
        }

    labels, empty = results(attributes, "annotations"), results(missed, "empty")
    passed = all(row["passed"] for row in (*labels.values(), *empty.values()))
    return {
        "error_rate": rate,
        "confidence": 1 - targets.TAIL,
        "passed": passed if finished else None,
        "attributes": labels,
        **({"missed": empty} if missed else {}),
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
    fates = ("erased", "excluded", "edited", "awaiting_correction", "corrected", "kept")
    counts, kept_as_targets, carry = dict.fromkeys(fates, 0), 0, carrier_of(audit)
    labels = Label.objects.filter(record__in=audit.items.values("record"))
    columns = ("record", "attribute", "data", "awaits_correction", "kept", "retired")
    present = {row[:2]: row[2:] for row in labels.values_list(*columns)}
    review = ("record__review__excluded_for", "record__review__unassessed")
    for record, name, sampled, sent_back, excluded, unassessed in audit.items.values_list(
        "record", "attribute", "label", "sent_back", *review
    ):
        name, sampled = carry(name, sampled)
        # An empty label has no row. One that was sent back waits among the unassessed.
        is_gone = name not in audit.dataset.scheme and sampled == NO_LABEL
        empty = (NO_LABEL, name in (unassessed or ()), False, is_gone)
        now, awaits, kept, retired = present.get((record, name), empty)
        if sampled is None:
            counts["erased"] += 1
        elif excluded is None:
            counts["recalled"] = counts.get("recalled", 0) + 1
        elif excluded:
            counts["excluded"] += 1
        elif retired:
            counts["retired"] = counts.get("retired", 0) + 1
        elif not sent_back:
            counts["edited"] += not is_unchanged(sampled, now)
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
