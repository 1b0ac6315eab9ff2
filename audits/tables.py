"""A report in words and rounded figures, shared by the page, the terminal, Markdown and LaTeX."""

from typing import Any, NamedTuple

from audits.models import Basis
from audits.report import EVIDENCE, Report, evidence_keys
from modeling.schema.labels import heading

UNDEFINED = "undefined"
Row = list[str]
CHANGES = {
    "awaiting_correction": "Sent back, awaiting correction",
    "corrected": "Sent back and corrected",
    "kept": "Sent back and kept unchanged",
    "edited": "Edited after sampling",
    "retired": "Retired by a change of the scheme",
    "recalled": "Record recalled for a new review",
    "excluded": "Record excluded after sampling",
    "erased": "Record erased",
}


class Table(NamedTuple):
    """The first cell of each row names it, and the others are figures."""

    title: str
    note: str
    header: Row
    rows: list[Row]
    totals: tuple[Row, ...] = ()


def percent(fraction: float | None, places: int = 2) -> str:
    return UNDEFINED if fraction is None else f"{fraction:z.{places}%}"


def plain_percent(fraction: float) -> str:
    """As a person would have typed it."""
    return f"{fraction * 100:z.6g}%"


def caveats(report: Report) -> list[str]:
    """What a reader must know before citing the figures."""
    done, notes = report["progress"], []
    if not report["finished"]:
        notes.append(
            f"This audit is unfinished{' and was closed' if report['closed'] else ''}. "
            f"Items settled: {done['settled']:,} of {done['items']:,}. "
            f"With an unfilled seat: {done['open']:,}. Awaiting a decision: {done['split']:,}. "
            "Error rates cover settled items only, and tend to read low until split ones are "
            "decided."
        )
    if report["own_labels"]:
        notes.append("People were allowed to audit labels that they wrote.")
    if done["withdrawn"]:
        notes.append(
            f"Items erased before they were settled, so in no error rate: {done['withdrawn']:,}."
        )
    if report["synthetic"]:
        notes.append("The data is synthetic.")
    return notes


def method(report: Report) -> str:
    return (
        f"Sampled from {report['dataset']} on {report['created']} with seed {report['seed']}, by "
        "attribute and in proportion to the sources. Three people judge each label blind, and an "
        "admin decides where they differ. An error is a label found incorrect or unsupported. The "
        "figures describe the labels as they were sampled."
    ) + (
        " An empty label is judged in the same way, and its error is a miss." * ("missed" in report)
    )


def tables(report: Report) -> dict[str, Table]:
    made = {
        "errors": _errors(report),
        "missed": _missed(report),
        "recall": _recall(report),
        "target": _target(report["target"]) if report["target"] else None,
        **{key: _evidence(report, key) for key in evidence_keys(report) if report[key]},
        "agreement": _agreement(report),
        "auditors": _auditors(report),
        "changes": _changes(report),
    }
    return {name: table for name, table in made.items() if table and table.rows}


def _sampled(report: Report) -> list[tuple[str, dict[str, Any]]]:
    return [(name, row) for name, row in report["attributes"].items() if row["sampled"]]


def _missed_rows(report: Report) -> list[tuple[str, dict[str, Any]]]:
    """Only the report of an audit that sampled empty labels has the key."""
    return [(name, row) for name, row in report.get("missed", {}).items() if row["sampled"]]


def sampled_empty(report: Report) -> list[tuple[str, dict[str, Any]]]:
    """Titled to stand among the rows of the labels."""
    return [(_left_empty(name), row) for name, row in _missed_rows(report)]


def _left_empty(name: str) -> str:
    return f"{heading(name)}, left empty"


def misses_in_all(report: Report) -> dict[str, int]:
    rows = [row for _, row in _missed_rows(report)]
    return {key: sum(row[key] for row in rows) for key in ("errors", "audited") if rows}


def _estimate(rate: float | None, interval: list[float], places: int = 3) -> Row:
    low, high = (f"{end * 100:z.{places if 0 < end < 1 else 0}f}" for end in interval)
    return [percent(rate), UNDEFINED if rate is None else f"{low}–{high}%"]


def _rate_cells(row: dict[str, Any], total: str = "annotations") -> Row:
    counts = (f"{row[key]:,}" for key in (total, "audited", "errors"))
    return [*counts, *_estimate(row["error_rate"], row["interval"])]


def _rate_header(first: str) -> Row:
    return [first, "Annotations", "Audited", "Errors", "Error rate", "Exact 95% interval"]


def _errors(report: Report) -> Table:
    total, inherited = report["total"], report["inherited"]
    weighted, macro = percent(total["weighted_error_rate"]), percent(total["unanimous_macro"], 1)
    totals = [
        ["Pooled", *_rate_cells(total), percent(total["unanimous"], 1)],
        ["Weighted by annotations", "", "", "", weighted, "", ""],
        ["Macro average", "", "", "", "", "", macro],
    ]
    if inherited["annotations"]:
        totals.insert(1, ["Of which inherited", *_rate_cells(inherited), ""])
    return Table(
        "Errors by attribute",
        "The pooled rate describes the sample. The weighted rate estimates the dataset, over the "
        "attributes with audited items.",
        [*_rate_header("Attribute"), "Unanimous"],
        [
            [heading(name), *_rate_cells(row), percent(row["unanimous"], 1)]
            for name, row in _sampled(report)
        ],
        tuple(totals),
    )


def _missed(report: Report) -> Table:
    return Table(
        "Missed labels",
        "Labels that reviewers left empty, and that should have been concrete or uncertain. The "
        "last column applies the rate to all the empty labels. What the auditors overlooked too "
        "is not counted.",
        ["Attribute", "Empty", "Audited", "Missed", "Miss rate", "Exact 95% interval", "In all"],
        [
            [
                heading(name),
                *_rate_cells(row, "empty"),
                f"about {row['estimated_missed']:,.0f}" if row["audited"] else UNDEFINED,
            ]
            for name, row in _missed_rows(report)
        ],
    )


def _recall(report: Report) -> Table:
    rows = _missed_rows(report)
    note = (
        "Precision is the share of the labels that are right. Recall is the right labels over the "
        "right and the missed ones, each scaled from its sample to the dataset. Its interval "
        "covers both samples at 95% or more."
    )
    if any(row["precision"] is None for _, row in rows):
        note += " Where no label was audited, recall takes them all as right, so it may read high."
    return Table(
        "Precision and recall",
        note,
        ["Attribute", "Annotations", "Precision", "95% interval", "Recall", "95% interval"],
        [
            [
                heading(name),
                f"{row['annotations']:,}",
                *_estimate(row["precision"], row["precision_interval"], 2),
                *_estimate(row["recall"], row["recall_interval"], 2),
            ]
            for name, row in rows
        ],
    )


def _evidence(report: Report, key: str) -> Table:
    name, headings = key.removesuffix(EVIDENCE), dict(Basis.choices)
    note = (
        f"A concrete {name} needs the author's own report. Labels that were imported as already "
        "reviewed had no check of their evidence, and count as inherited."
    )
    return Table(
        f"{heading(name)} by evidence",
        note,
        _rate_header("Evidence"),
        [
            [headings.get(each, f"{each.title()} self-report"), *_rate_cells(row)]
            for each, row in report[key].items()
        ],
        (["Total", *_rate_cells(report["attributes"][name])],),
    )


def _agreement(report: Report) -> Table:
    def cells(row: dict[str, Any]) -> Row:
        values = (row[key] for key in ("gwet_ac1", "fleiss_kappa", "krippendorff_alpha"))
        coefficients = (UNDEFINED if value is None else f"{value:z.3f}" for value in values)
        return [f"{row['judged']:,}", percent(row["unanimous"], 1), *coefficients]

    labels = [[heading(name), *cells(row)] for name, row in _sampled(report)]
    empty = [[title, *cells(row)] for title, row in sampled_empty(report)]
    pooled = ["Labels, pooled" if empty else "Pooled", *cells(report["total"])]
    return Table(
        "Agreement",
        "Over the items with three verdicts. Kappa and alpha are undefined or low when nearly "
        "every verdict is the same, however well people agree. AC1 is not.",
        ["Attribute", "Items", "Unanimous", "Gwet's AC1", "Fleiss' kappa", "Krippendorff's alpha"],
        labels + empty,
        (pooled,) if labels else (),
    )


def _target(target: dict[str, Any]) -> Table:
    words = {True: "pass", False: "fail", None: "unfinished"}
    rows = {heading(name): row for name, row in target["attributes"].items()}
    rows |= {_left_empty(name): row for name, row in target.get("missed", {}).items()}
    return Table(
        f"Target: under {plain_percent(target['error_rate'])}",
        "An attribute passes if its one-sided 95% upper limit is under the target. Where all of "
        "its annotations were audited, the limit is the rate itself.",
        ["Attribute", "Upper limit", "Result"],
        [
            [title, percent(row["upper_limit"], 3), words[row["passed"]]]
            for title, row in rows.items()
        ],
        (["All", "", words[target["passed"]]],),
    )


def _auditors(report: Report) -> Table:
    return Table(
        "Auditors against the final verdicts",
        "Over settled items. A missed error is a verdict of correct on an error; a false alarm is "
        "the reverse.",
        ["Auditor", "Verdicts", "Same as final", "Missed errors", "False alarms"],
        [
            [
                row["name"],
                f"{row['verdicts']:,}",
                percent(row["agreement"], 1),
                f"{row['missed_errors']:,}",
                f"{row['false_alarms']:,}",
            ]
            for row in report["auditors"]
        ],
    )


def _changes(report: Report) -> Table:
    counts = report["changes"]
    note = "A label that has changed is still judged, and counted, as it was sampled."
    # Reports that earlier releases hold have no count of kept labels.
    if counts.get("kept"):
        note += f" Kept labels that are targets again: {report['kept_as_targets']:,}."
    return Table(
        "Since the sample was drawn",
        note,
        ["What happened", "Labels"],
        [[words, f"{counts[key]:,}"] for key, words in CHANGES.items() if counts.get(key)],
    )
