"""A manifest's figures as tables, which the datasheet and the release's page both show."""

from collections.abc import Iterable, Mapping
from typing import Any

from audits.tables import UNDEFINED, Row, Table
from exports.releases.writing.tally import CLASSES, LABEL_FIGURES
from modeling.release import PRIVLEX_SPLIT, SIDES, seed_split_name
from modeling.schema.labels import heading
from modeling.schema.scheme import PAPER, Scheme

Summary = Mapping[str, Any]


def attribute_names(summary: Summary) -> list[str]:
    """In their order, which the keys of a summary lose in PostgreSQL."""
    return list(summary.get("attributes", PAPER))


def attributes(scheme: Scheme, scale: str) -> Table:
    return Table(
        "Attributes",
        "An attribute without classes has open values. A subject is whom a label describes.",
        ["Attribute", "Kind", "Classes", "Subjects"],
        [
            [heading(name), each.kind, ", ".join(each.classes(scale)), ", ".join(each.subjects)]
            for name, each in scheme.items()
        ],
    )


def composition(summary: Summary) -> Table:
    sources = dict(sorted(summary["composition"].items()))
    note = "Each source's records, and its annotations of each attribute."
    return _with_total("Sources", note, "Source", sources, ("records", *_attributes(summary)))


def labels(summary: Summary) -> Table:
    rows = {heading(name): summary["labels"][name] for name in _attributes(summary)}
    note = (
        "A label that failed an audit and awaits correction reads Uncertain, and is no target. An "
        "inherited one was imported as already reviewed, without a check of its evidence."
    )
    if unassessed := summary["counts"].get("unassessed"):
        listed = ", ".join(f"{name} {count:,}" for name, count in unassessed.items())
        note += f" Records not yet assessed, and so not known to be empty: {listed}."
    return _with_total("Labels", note, "Attribute", rows, LABEL_FIGURES)


def seed_splits(summary: Summary) -> Table:
    return Table(
        "Splits",
        "The eligible records and their targets, with each side's share. Records that share an "
        "image, a near-duplicate, a post or an author form a group, which stays on one side.",
        ["Side", "Records", *map(heading, _attributes(summary))],
        [
            [f"Seed {seed}, {side.lower()}", *cells]
            for seed in summary["seeds"]
            for side, *cells in _sides(summary, seed_split_name(seed), _attributes(summary))
        ],
    )


def privlex_split(summary: Summary) -> Table:
    return Table(
        "Private and public labels",
        "The majority of the votes, or else the imported label. An official split's sides are kept "
        "as they came, even where they part a group. The rest are split by group.",
        ["Side", "Records", "Private", "Public"],
        _sides(summary, PRIVLEX_SPLIT, CLASSES),
    )


def _attributes(summary: Summary) -> list[str]:
    return [name for name in attribute_names(summary) if name in summary["labels"]]


def _with_total(
    title: str, note: str, first: str, rows: Mapping[str, Mapping[str, int]], keys: tuple[str, ...]
) -> Table:
    return Table(
        title,
        note,
        [first, *map(heading, keys)],
        [[name, *(f"{counts[key]:,}" for key in keys)] for name, counts in rows.items()],
        (["Total", *(f"{sum(counts[key] for counts in rows.values()):,}" for key in keys)],),
    )


def _sides(summary: Summary, split: str, traits: Iterable[str]) -> list[Row]:
    sides = summary["splits"].get(split, {})
    keys = ("records", *traits)
    totals = {key: sum(counts[key] for counts in sides.values()) for key in keys}
    return [
        [heading(side), *(_share(sides[side][key], totals[key]) for key in keys)]
        for side in SIDES
        if side in sides
    ]


def _share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})" if total else "–"


def agreement(found: Mapping[str, Any], names: Iterable[str]) -> Table:
    def cells(row: Mapping[str, Any]) -> Row:
        alpha = [UNDEFINED, UNDEFINED]
        if row["alpha"] is not None:
            alpha = [f"{row['alpha']:z.3f}", "{:z.3f} to {:z.3f}".format(*row["interval"])]
        return [f"{row['records']:,}", share_agreed(row), *alpha]

    return Table(
        "Agreement",
        "Each answer is a category, and so are empty and uncertain. Alpha is undefined where "
        "every answer is the same. Intervals are 95%.",
        ["Attribute", "Records", "Agreed", "Krippendorff's alpha", "Interval"],
        [[heading(name), *cells(found["attributes"][name])] for name in names],
    )


def share_agreed(row: Mapping[str, Any]) -> str:
    rate = row["agreed"]
    return "{value:.1%} ({low:.1%} to {high:.1%})".format(**rate) if rate else UNDEFINED
