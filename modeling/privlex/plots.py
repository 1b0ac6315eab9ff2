"""The plot behind the paper's Figures 2 and 4."""

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING

from modeling.reporting import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def dot_plot(rows: Mapping[str, Mapping[str, float]], axis: str, neutral: float) -> "Figure":
    """A line for each concept, from the top, with a mark for each series that has a value."""
    figure, axes = new_figure(8, 1.2 + 0.24 * len(rows))
    series = list(dict.fromkeys(name for values in rows.values() for name in values))
    marks = []
    for name, marker in zip(series, cycle("oDs^v")):
        points = {y: values[name] for y, values in enumerate(rows.values()) if name in values}
        marks += axes.plot(list(points.values()), list(points), marker, markersize=5.5, alpha=0.85)
    axes.axvline(neutral, color="#7a828c", linewidth=0.8, zorder=1)
    axes.set_yticks(range(len(rows)), list(rows), parse_math=False)
    axes.set_ylim(len(rows) - 0.3, -0.7)
    axes.set_xlabel(axis)
    legend = figure.legend(marks, series, loc="outside upper center", ncols=3, frameon=False)
    for label in legend.get_texts():
        label.set_parse_math(False)
    return figure
