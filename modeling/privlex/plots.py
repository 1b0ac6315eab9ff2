"""Plots with a row for each concept, like the paper's Figures 2 and 4."""

from collections.abc import Mapping
from itertools import cycle

from matplotlib.figure import Figure

from modeling.reporting import PALETTE, new_figure


def dot_plot(rows: Mapping[str, Mapping[str, float]], axis: str, neutral: float) -> Figure:
    """A line for each concept, from the top, with a mark for each series that has a value."""
    figure, (axes,) = new_figure(8, 1.2 + 0.24 * len(rows))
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


def weight_bars(weights: dict[str, float]) -> Figure:
    names = sorted(weights, key=weights.__getitem__)
    figure, (axes,) = new_figure(8, 0.8 + 0.22 * len(names))
    colours = [PALETTE[1] if weights[name] > 0 else PALETTE[0] for name in names]
    axes.barh(range(len(names)), [weights[name] for name in names], color=colours, height=0.65)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_ylim(-0.7, len(names) - 0.3)
    axes.grid(axis="y", visible=False)
    axes.set_xlabel("← toward public          weight          toward private →")
    return figure
