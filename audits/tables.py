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
    )


def tables(report: Report) -> dict[str, Table]:
    made = {
        "errors": _errors(report),
        "target": _target(report["target"]) if report["target"] else None,
        **{key: _evidence(report, key) for key in evidence_keys(report) if report[key]},
        "agreement": _agreement(report),
        "auditors": _auditors(report),
        "changes": _changes(report),
    }
    return {name: table for name, table in made.items() if table and table.rows}


def _sampled(report: Report) -> list[tuple[str, dict[str, Any]]]:
    return [(name, row) for name, row in report["attributes"].items() if row["sampled"]]


def _rate_cells(row: dict[str, Any]) -> Row:
    low, high = (
        f"{end * 100:.3f}" if 0 < end < 1 else f"{end * 100:z.0f}" for end in row["interval"]
    )
    counts = (f"{row[key]:,}" for key in ("annotations", "audited", "errors"))
    return [*counts, percent(row["error_rate"]), f"{low}–{high}%" if row["audited"] else UNDEFINED]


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

    return Table(
        "Agreement",
        "Over the items with three verdicts. Kappa and alpha are undefined or low when nearly "
        "every verdict is the same, however well people agree. AC1 is not.",
        ["Attribute", "Items", "Unanimous", "Gwet's AC1", "Fleiss' kappa", "Krippendorff's alpha"],
        [[heading(name), *cells(row)] for name, row in _sampled(report)],
        (["Pooled", *cells(report["total"])],),
    )


def _target(target: dict[str, Any]) -> Table:
    words = {True: "pass", False: "fail", None: "unfinished"}
    return Table(
        f"Target: under {plain_percent(target['error_rate'])}",
        "An attribute passes if its one-sided 95% upper limit is under the target. Where all of "
        "its annotations were audited, the limit is the rate itself.",
        ["Attribute", "Upper limit", "Result"],
        [
            [heading(name), percent(row["upper_limit"], 3), words[row["passed"]]]
            for name, row in target["attributes"].items()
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
