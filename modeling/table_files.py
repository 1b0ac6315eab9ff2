"""A table as CSV and as LaTeX. In both, a name that someone chose stays text."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from modeling.files import private_folder, write_text

_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # `\\` would read these
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "\n": " ",
        "\u00a0": "~",
    }
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Cell(NamedTuple):
    """A table cell with a quieter second line, such as an interval.

    CSV gets `value` unrounded in place of the text, and a column for each number of `spread`.
    """

    text: str
    detail: str = ""
    value: float | None = None
    spread: Mapping[str, float] = {}


def cell(value: object) -> Cell:
    """None shows as a dash, and a float to three places."""
    if isinstance(value, Cell):
        return value
    if value is None:
        return BLANK
    if isinstance(value, float):
        return Cell(f"{value:z.3f}", value=value)
    return Cell(str(value))


def ranged(value: float, interval: Sequence[float], spec: str = ".3f", ends: str = ".2f") -> Cell:
    """The interval is not shown where every resample agreed, which is no certainty."""
    low, high = interval
    detail = f"{low:z{ends}} to {high:z{ends}}" if low < high else ""
    return Cell(f"{value:z{spec}}", detail, value, {"low": low, "high": high})


def with_deviations(figures: Mapping[str, Any], names: Iterable[str]) -> list[Cell | None]:
    """Of means over seeds, whose deviations are under "std"."""

    def one(mean: float, deviation: float) -> Cell:
        return Cell(f"{mean:z.3f}", f"± {deviation:.3f}", mean, {"deviation": deviation})

    return [one(figures[k], figures["std"][k]) if k in figures else None for k in names]


BLANK = Cell("–")


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    # The others hold figures, and are set to the right.
    text_columns: Collection[int] = (0,)

    def csv(self) -> str:
        spreads = [
            list(dict.fromkeys(name for row in self.rows for name in row[n].spread))
            for n in range(len(self.columns))
        ]

        def values(row: Sequence[Cell]) -> Iterator[Any]:
            for each, names in zip(row, spreads, strict=True):
                yield each.text if each.value is None and each is not BLANK else each.value
                yield from map(each.spread.get, names)

        header = [
            f"{column.rstrip('↑↓').strip()} {name}".strip()
            for column, names in zip(self.columns, spreads, strict=True)
            for name in ("", *names)
        ]
        text = io.StringIO()
        lines = (header, *map(values, self.rows))
        csv.writer(text).writerows(map(spreadsheet_text, line) for line in lines)
        return text.getvalue()

    def latex(self) -> str:
        def line(cells: Sequence[Cell]) -> str:
            return " & ".join(map(_latex_cell, cells)) + r" \\"

        alignment = "".join("rl"[n in self.text_columns] for n in range(len(self.columns)))
        lines = [
            r"% Needs \usepackage{booktabs,adjustbox}",
            r"\begin{table}",
            r"\centering",
            *([rf"\caption{{{latex_text(self.caption)}}}"] if self.caption else []),
            r"\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            line([Cell(column) for column in self.columns]),
            r"\midrule",
            *map(line, self.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{adjustbox}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def files(self, name: str) -> dict[str, str]:
        return {f"{name}.csv": self.csv(), f"{name}.tex": self.latex()}

    def write(self, folder: Path, name: str) -> None:
        for file, text in self.files(name).items():
            write_text(private_folder(folder) / file, text)


def spreadsheet_text(value: Any) -> Any:
    """A text that a spreadsheet will not run as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def latex_text(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", text.translate(_LATEX)).replace("–", "--")


def _latex_cell(each: Cell) -> str:
    detail = f"({each.detail})" if "low" in each.spread and each.detail else each.detail
    return latex_text(each.text) + (rf" {{\scriptsize {latex_text(detail)}}}" if detail else "")
