"""A report as a file. In each format, a name that someone chose stays text."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from audits.report import Report, evidence_keys
from audits.tables import UNDEFINED, Row, Table, caveats, method, tables
from modeling.table_files import latex_text, spreadsheet_text


def as_json(report: Report) -> str:
    return json.dumps(report, indent=2, allow_nan=False) + "\n"


def as_csv(report: Report) -> str:
    """One figure a line, unrounded."""
    return csv_text([("section", "row", "measure", "value"), *_csv_rows(report)])


def csv_text(lines: Iterable[Iterable[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(map(_csv_cell, line) for line in lines)
    return out.getvalue()


def as_markdown(report: Report) -> str:
    blocks = [
        f"# Audit {markdown_text(report['name'])}",
        *(f"**{markdown_text(note)}**" for note in caveats(report)),
        markdown_text(method(report)),
        *(
            f"## {markdown_text(table.title)}\n\n{markdown_table(table)}"
            for table in tables(report).values()
        ),
    ]
    return "\n\n".join(blocks) + "\n"


def markdown_table(table: Table) -> str:
    header, *rows = (
        list(map(markdown_text, row)) for row in (table.header, *table.rows, *table.totals)
    )
    rule = ["---", *["---:"] * (len(header) - 1)]
    lines = (f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return "\n".join([*lines, "", markdown_text(table.note)])


def as_latex(report: Report) -> str:
    """Tables to \\input. Each carries the caveats, as it may be copied alone."""
    preface = f"Audit {report['name']}. {method(report)} Needs the booktabs package."
    comment = textwrap.fill(preface, 96, initial_indent="% ", subsequent_indent="% ")
    floats = (_latex_table(table, caveats(report)) for table in tables(report).values())
    return "\n\n".join([comment, *floats]) + "\n"


def as_text(report: Report) -> str:
    blocks = [f"Audit {report['name']}"]
    blocks += (textwrap.fill(note, 96) for note in (*caveats(report), method(report)))
    for table in tables(report).values():
        blocks.append(f"{table.title}\n{aligned([table.header, *table.rows, *table.totals])}")
    return "\n\n".join(blocks) + "\n"


def aligned(rows: list[Row]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = (["", name.ljust(first), *map(str.rjust, cells, widths)] for name, *cells in rows)
    return "\n".join("  ".join(line).rstrip() for line in lines)


class Format(NamedTuple):
    label: str
    extension: str
    content_type: str
    write: Callable[[Report], str]


FORMATS = {
    "json": Format("JSON", "json", "application/json", as_json),
    "csv": Format("CSV", "csv", "text/csv", as_csv),
    "markdown": Format("Markdown", "md", "text/markdown", as_markdown),
    "latex": Format("LaTeX", "tex", "application/x-tex", as_latex),
}


def _csv_rows(report: Report) -> Iterator[tuple[str, str, str, Any]]:
    target = report["target"] or {}
    sections = {
        "audit": {"": {key: value for key, value in report.items() if key != "target"}},
        "attributes": report["attributes"],
        "missed": report.get("missed", {}),
        "total": {"": report["total"]},
        "inherited": {"": report["inherited"]},
        **{key: report[key] for key in evidence_keys(report)},
        "target": {"": target, **target.get("attributes", {})},
        "target_missed": target.get("missed", {}),
        "auditors": {row["name"]: row for row in report["auditors"]},
        "changes": {"": report["changes"]},
        "progress": {"": report["progress"]},
    }
    for section, rows in sections.items():
        for name, row in rows.items():
            for measure, value in row.items():
                if measure.endswith("interval"):
                    yield section, name, f"{measure}_low", value[0]
                    yield section, name, f"{measure}_high", value[1]
                elif not isinstance(value, dict | list):
                    yield section, name, measure, value


def _csv_cell(value: Any) -> Any:
    return UNDEFINED if value is None else spreadsheet_text(value)


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#@]", r"\\\g<0>", text)


def _latex_table(table: Table, notes: list[str]) -> str:
    def lines(*rows: Row) -> list[str]:
        return [" & ".join(map(latex_text, row)) + r" \\" for row in rows]

    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{latex_text(' '.join([f'{table.title}.', table.note, *notes]))}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
            r"\toprule",
            *lines(table.header),
            r"\midrule",
            *lines(*table.rows),
            *([r"\midrule", *lines(*table.totals)] if table.totals else []),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )
