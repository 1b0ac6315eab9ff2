"""Work out what an audit would hold, before anything is stored."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from itertools import starmap
from typing import Any, NamedTuple

from django.db.models import Count

from annotations.labelling import NO_LABEL
from annotations.models import Change, Label
from annotations.rejections import reviewers
from annotations.schemes.versions import carrier
from audits import empties, sampling, staffing, targets
from audits.models import Basis
from curation.models import Dataset
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import UNCERTAIN
from modeling.schema.scheme import Scheme
from pairveil.core.errors import UserError

ALL = "all"
# As many as the target needs, or else the usual size.
AUTO = "auto"
WORDS = (ALL, AUTO)
Sizes = Mapping[str, int | str]
# Without an error in it, a sample of this size shows that the rate is under 1%.
USUAL_SIZE = 300
MAX_TOLERATED = 1000
MAX_SEED = 2**53 - 1  # the largest whole number that every JSON reader keeps


class Annotation(NamedTuple):
    record_id: int
    attribute: str
    label: dict[str, Any]
    basis: str
    # The last to write it, and everyone who gave it this value.
    writer: int | None
    writers: set[int]


@dataclass(frozen=True)
class Plan:
    dataset: Dataset
    seed: int
    target: float | None
    own_labels: bool
    population: dict[str, Counter[str]]
    sample: list[Annotation]
    # Per attribute: annotations, sampled, errors_allowed.
    attributes: dict[str, dict[str, Any]]
    # The same for empty labels, with the number that are `empty`.
    empty: dict[str, dict[str, Any]]
    warnings: list[str]

    def summary(self) -> dict[str, Any]:
        return {
            "items": len(self.sample),
            "seed": self.seed,
            "attributes": self.attributes,
            **({"empty": self.empty} if self.empty else {}),
            "warnings": self.warnings,
        }


def usual_sample(scheme: Scheme) -> Sizes:
    """The paper's sizes where it has any. It audits money whole, as few people report theirs."""
    return {
        name: each.audit_sample or (ALL if each.kind == "money" else USUAL_SIZE)
        for name, each in scheme.items()
    }


def in_words(sizes: Sizes) -> str:
    return ", ".join(f"{n if n == ALL else format(n, ',')} {name}" for name, n in sizes.items())


def annotation_counts(dataset: Dataset) -> dict[str, int]:
    found = Label.objects.annotations(dataset.pk).values_list("attribute").annotate(Count("pk"))
    return {name: dict(found).get(name, 0) for name in dataset.scheme}


def sizes_for_target(dataset: Dataset, target: float, tolerated: int = 0) -> Sizes:
    """The sample that shows each attribute to be under `target`, even with `tolerated` errors."""
    _check_target(target, tolerated)
    return {
        attribute: targets.sample_size(target, tolerated, count)
        for attribute, count in annotation_counts(dataset).items()
    }


def plan_audit(
    dataset: Dataset,
    sizes: Sizes,
    *,
    empty: Sizes | None = None,
    seed: int = 0,
    target: float | None = None,
    tolerate: int = 0,
    own_labels: bool = False,
) -> Plan:
    """`sizes` and `empty` map attributes to a number, "all" or "auto". `target` is a fraction."""
    _check_target(target, tolerate)
    if abs(seed) > MAX_SEED:
        raise UserError("Choose a seed of at most 15 digits.", field="seed")
    sizes, empty = _chosen(dataset, sizes, "sample"), _chosen(dataset, empty or {}, "empty")
    annotations = _annotations(dataset, list(sizes))
    population: dict[str, Counter[str]] = {attribute: Counter() for attribute in sizes}
    for annotation in annotations.values():
        population[annotation.attribute][annotation.basis] += 1
    totals = {name: bases.total() for name, bases in population.items()}
    rows = {
        name: {"annotations": total} | _row(sizes[name], total, target, tolerate)
        for name, total in totals.items()
    }
    wanted = {name: row["sampled"] for name, row in rows.items()}
    drawn = {unit: annotations[unit] for unit in sampling.draw(annotations, wanted, seed)}

    empty_rows, counts = {}, annotation_counts(dataset) if empty else {}
    seen_by = reviewers(dataset.records.all()) if empty else {}
    for name, size in empty.items():
        found = empties.find(dataset, name)
        row = _row(size, len(found), target, tolerate)
        empty_rows[name] = {"empty": len(found), "annotations": counts[name]} | row
        for unit in sampling.draw(found, {name: row["sampled"]}, seed):
            record, last = found[unit]
            writers = seen_by.get(record, set()) | ({last} if last else set())
            drawn[unit] = Annotation(record, name, NO_LABEL, Basis.EMPTY.value, last, writers)

    sample = [drawn[unit] for unit in sampling.shuffled(drawn, seed)]
    shown = staffing.practised(dataset.pk)
    barred = (each.writers | shown[each.record_id] for each in sample)
    warnings = [
        staffing.shortage(dataset.pk, ((each, set()) for each in barred), own_labels),
        *(_size_warning(name, sizes[name], row, target) for name, row in rows.items()),
        *(_size_warning(name, empty[name], row, target) for name, row in empty_rows.items()),
    ]
    warnings = list(filter(None, warnings))
    return Plan(dataset, seed, target, own_labels, population, sample, rows, empty_rows, warnings)


def _chosen(dataset: Dataset, sizes: Sizes, field: str) -> Sizes:
    if sizes.keys() - dataset.scheme.keys():
        names = ", ".join(dataset.scheme)
        raise UserError(f"The attributes are {names}.", field=field, code="invalid")
    return {attribute: sizes[attribute] for attribute in dataset.scheme if sizes.get(attribute)}


def _check_target(target: float | None, tolerated: int) -> None:
    if tolerated > MAX_TOLERATED:
        raise UserError(f"Allow for at most {MAX_TOLERATED:,} errors.", field="tolerate")
    if target is not None and not 0 < target < 1:
        raise UserError("The target must be above 0% and below 100%.", field="target")


def _row(asked: int | str, total: int, target: float | None, tolerated: int) -> dict[str, Any]:
    if asked == AUTO:
        asked = targets.sample_size(target, tolerated, total) if target else USUAL_SIZE
    size = total if asked == ALL else min(int(asked), total)
    allowed = targets.errors_allowed(target, size, total) if target else None
    return {"sampled": size, "errors_allowed": allowed}


def _size_warning(
    attribute: str, asked: int | str, row: dict[str, Any], target: float | None
) -> str:
    total = row.get("empty", row["annotations"])
    name, things = (
        (f"empty {attribute}", "labels") if "empty" in row else (attribute, "annotations")
    )
    if not total:
        return f"There are no {name} {things} to sample."
    if asked not in WORDS and int(asked) > total:
        return f"The {name} sample is all {total:,} there are, not {asked:,}."
    if target and row["errors_allowed"] is None:
        needed = targets.sample_size(target, 0, total)
        return (
            f"A sample of {row['sampled']:,} cannot show that {name} meets the target, even "
            f"with no errors. Sample at least {needed:,}."
        )
    return ""


def _annotations(dataset: Dataset, attributes: list[str]) -> dict[sampling.Unit, Annotation]:
    earlier, reviewed_by = _earlier_writers(dataset), _independent_reviewers(dataset)
    labels = Label.objects.annotations(dataset.pk).filter(attribute__in=attributes)
    columns = ("record__source__name", "record__external_id", "record", "attribute", "data")
    found = {}
    for source, source_id, record, attribute, data, inherited, writer in labels.values_list(
        *columns, "inherited", "written_by"
    ):
        writers = earlier.get((record, attribute, *_answer(data)), set()) | reviewed_by[record]
        found[sampling.Unit(attribute, source, source_id)] = Annotation(
            record,
            attribute,
            data,
            _basis(data, dataset.scheme[attribute], inherited),
            writer,
            writers | {writer} if writer else writers,
        )
    return found


def _earlier_writers(dataset: Dataset) -> dict[tuple[Any, ...], set[int]]:
    """A label stays its first writer's when someone else only mends its note or ratings."""
    writers, carrier_from = defaultdict(set), cache(partial(carrier, dataset))
    changes = Change.objects.filter(record__dataset=dataset, user__isnull=False)
    for record, user, new, version in changes.exclude(action=Change.Action.IMPORTED).values_list(
        "record", "user", "new", "scheme_version"
    ):
        for attribute, label in starmap(carrier_from(version or 1), new.items()):
            if attribute in dataset.scheme:
                writers[record, attribute, *_answer(label)].add(user)
    return writers


def _independent_reviewers(dataset: Dataset) -> dict[int, set[int]]:
    """Each has judged the record's labels already, whether in other words or overruled."""
    people = defaultdict(set)
    given = Change.objects.filter(record__dataset=dataset, action=Change.Action.INDEPENDENT)
    for record, user in given.values_list("record", "user"):
        people[record].add(user)
    return people


def _answer(label: dict[str, Any]) -> tuple[str, str]:
    return label["state"], label.get("value", "")


def _basis(label: dict[str, Any], attribute: Attribute, inherited: bool) -> str:
    if inherited:
        return Basis.INHERITED.value
    if label["state"] == UNCERTAIN:
        return Basis.UNCERTAIN.value
    return label["evidence"] if attribute.evidence_types else Basis.REVIEWED.value
