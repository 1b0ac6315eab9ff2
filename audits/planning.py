"""Work out what an audit would hold, before anything is stored."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from itertools import starmap
from typing import Any, NamedTuple

from django.db.models import Count

from annotations.models import Change, Label
from annotations.schemes.versions import carrier
from audits import sampling, staffing, targets
from audits.models import Basis
from curation.models import Dataset
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import UNCERTAIN
from modeling.schema.scheme import Scheme
from pairveil.core.errors import UserError

ALL = "all"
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
    warnings: list[str]

    def summary(self) -> dict[str, Any]:
        return {
            "items": len(self.sample),
            "seed": self.seed,
            "attributes": self.attributes,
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
    _check_target(target)
    if tolerated > MAX_TOLERATED:
        raise UserError(f"Allow for at most {MAX_TOLERATED:,} errors.", field="tolerate")
    return {
        attribute: targets.sample_size(target, tolerated, count)
        for attribute, count in annotation_counts(dataset).items()
    }


def plan_audit(
    dataset: Dataset,
    sizes: Sizes,
    *,
    seed: int = 0,
    target: float | None = None,
    own_labels: bool = False,
) -> Plan:
    """`sizes` maps attributes to a number or "all". `target` is a fraction."""
    _check_target(target)
    if abs(seed) > MAX_SEED:
        raise UserError("Choose a seed of at most 15 digits.", field="seed")
    if sizes.keys() - dataset.scheme.keys():
        names = ", ".join(dataset.scheme)
        raise UserError(f"The attributes are {names}.", field="sample", code="invalid")
    sizes = {attribute: sizes[attribute] for attribute in dataset.scheme if sizes.get(attribute)}
    annotations = _annotations(dataset, list(sizes))
    population: dict[str, Counter[str]] = {attribute: Counter() for attribute in sizes}
    for annotation in annotations.values():
        population[annotation.attribute][annotation.basis] += 1
    wanted = {name: len(annotations) if size == ALL else int(size) for name, size in sizes.items()}
    sample = [annotations[unit] for unit in sampling.draw(annotations, wanted, seed)]

    rows = {name: _row(wanted[name], population[name].total(), target) for name in sizes}
    warnings = [
        staffing.shortage(dataset.pk, ((each.writers, set()) for each in sample), own_labels),
        *(_size_warning(name, sizes[name], row, target) for name, row in rows.items()),
    ]
    return Plan(
        dataset, seed, target, own_labels, population, sample, rows, list(filter(None, warnings))
    )


def _check_target(target: float | None) -> None:
    if target is not None and not 0 < target < 1:
        raise UserError("The target must be above 0% and below 100%.", field="target")


def _row(wanted: int, annotations: int, target: float | None) -> dict[str, Any]:
    size = min(wanted, annotations)
    allowed = targets.errors_allowed(target, size, annotations) if target else None
    return {"annotations": annotations, "sampled": size, "errors_allowed": allowed}


def _size_warning(
    attribute: str, asked: int | str, row: dict[str, Any], target: float | None
) -> str:
    if not row["annotations"]:
        return f"There are no {attribute} annotations to sample."
    if asked != ALL and int(asked) > row["annotations"]:
        return f"The {attribute} sample is all {row['annotations']:,} there are, not {asked:,}."
    if target and row["errors_allowed"] is None:
        needed = targets.sample_size(target, 0, row["annotations"])
        return (
            f"A sample of {row['sampled']:,} cannot show that {attribute} meets the target, even "
            f"with no errors. Sample at least {needed:,}."
        )
    return ""


def _annotations(dataset: Dataset, attributes: list[str]) -> dict[sampling.Unit, Annotation]:
    earlier = _earlier_writers(dataset)
    labels = Label.objects.annotations(dataset.pk).filter(attribute__in=attributes)
    columns = ("record__source__name", "record__external_id", "record", "attribute", "data")
    found = {}
    for source, source_id, record, attribute, data, inherited, writer in labels.values_list(
        *columns, "inherited", "written_by"
    ):
        writers = earlier.get((record, attribute, *_answer(data)), set())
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


def _answer(label: dict[str, Any]) -> tuple[str, str]:
    return label["state"], label.get("value", "")


def _basis(label: dict[str, Any], attribute: Attribute, inherited: bool) -> str:
    if inherited:
        return Basis.INHERITED.value
    if label["state"] == UNCERTAIN:
        return Basis.UNCERTAIN.value
    return label["evidence"] if attribute.evidence_types else Basis.REVIEWED.value
