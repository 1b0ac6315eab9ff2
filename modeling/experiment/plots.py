"""The pictures in a TGAP report."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from modeling import defences
from modeling.metrics import utility_name
from modeling.reporting import PALETTE, new_figure

MARKERS = "osD^vP<X>*"
OVERLAP_COLOURS = {
    "Neither": "#eceef1",
    "Privacy": PALETTE[1],
    "Utility": PALETTE[0],
    "Both": "#222222",
}
SMOOTHING_STEPS = 10
# Points nearer than this to a labelled one go unlabelled. The table beside the plot has them all.
LABEL_ROOM = 0.04


def privacy_utility(metrics: Mapping[str, Any]) -> Figure:
    def draw(axes: Axes, leak: str, method: str, style: dict[str, Any]) -> None:
        scores = metrics["methods"][method]
        if scores[leak] is not None:
            errors = {"xerr": scores["std"][leak], "yerr": scores["std"]["u_rel"]}
            axes.errorbar(scores[leak], scores["u_rel"], elinewidth=1, ls="", **errors, **style)

    return _trade_off(metrics, draw)


def curve(metrics: Mapping[str, Any]) -> Figure:
    labelled: dict[Axes, list[tuple[float, float]]] = {}

    def draw(axes: Axes, leak: str, method: str, style: dict[str, Any]) -> None:
        points = metrics["curve"]["methods"].get(method, ())
        if places := {p["strength"]: (p[leak], p["u_rel"]) for p in points if p[leak] is not None}:
            axes.plot(*zip(*places.values(), strict=True), linewidth=1.2, **style)
            taken = labelled.setdefault(axes, [])
            for strength, place in places.items():
                if all(math.dist(place, other) > LABEL_ROOM for other in taken):
                    taken.append(place)
                    label = {"xytext": (4, 5), "textcoords": "offset points", "fontsize": 7}
                    axes.annotate(f"{strength:g}", place, color=style["color"], **label)

    return _trade_off(metrics, draw)


def _trade_off(
    metrics: Mapping[str, Any], draw: Callable[[Axes, str, str, dict[str, Any]], None]
) -> Figure:
    """Utility against each kind of leak, side by side."""
    figure, (left, right) = new_figure(9, 3.8, columns=2)
    panels = (
        (left, "p_cont", "p_cont", "Answers that hold the private value (P.Cont)"),
        (right, "fresh_attacker_ba", "attacker_ba", "Strongest fresh attacker (balanced accuracy)"),
    )
    for axes, leak, chance, label in panels:
        for method, colour, marker in zip(metrics["methods"], cycle(PALETTE), cycle(MARKERS)):
            style = {"color": colour, "marker": marker, "ms": 6, "label": defences.title(method)}
            draw(axes, leak, method, style)
        if (level := metrics["chance"][chance]) is not None:
            axes.axvline(level, color="#777777", linestyle=":", label="Chance")
        blank = metrics["blank_image"]["u_rel"]
        axes.axhline(blank, color="#777777", linestyle="--", linewidth=1, label="Blank image")
        axes.set(xlabel=label, xlim=(-0.04, 1.04))
    left.set_ylabel(utility_name(metrics, "Utility (U.Rel)"))
    left.set_ylim(0, max(left.get_ylim()[1] * 1.1, 0.1))
    handles, labels = left.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=4, frameon=False, fontsize=9)
    return figure


def attacker_curves(metrics: Mapping[str, Any]) -> Figure:
    figure, (axes,) = new_figure(9, 3.4)
    for method, colour, marker in zip(metrics["methods"], cycle(PALETTE), cycle(MARKERS)):
        points = metrics["methods"][method]["attacker_curve"]["points"]
        records, scores = ([p[key] for p in points] for key in ("records", "balanced_accuracy"))
        axes.plot(records, scores, color=colour, marker=marker, label=defences.title(method))
    for key, style, label in (
        ("attacker_ba", ":", "Chance"),
        ("question_only_ba", "--", "Question only"),
    ):
        axes.axhline(metrics["chance"][key], color="#777777", ls=style, linewidth=1, label=label)
    axes.set(xlabel="The attacker's records", ylabel="Balanced accuracy", ylim=(0, 1.04))
    axes.set_xlim(left=0)
    figure.legend(loc="outside upper center", ncols=4, frameon=False, fontsize=9)
    return figure


def losses(history: Sequence[Mapping[str, float]]) -> Figure:
    figure, (axes,) = new_figure(9, 2.8)
    window = min(SMOOTHING_STEPS, len(history))
    for term in ("utility", "semantic", "identity", "image_ce"):
        if term in history[0]:
            smooth = np.convolve(
                [each[term] for each in history], np.ones(window) / window, "valid"
            )
            axes.plot(range(window, len(history) + 1), smooth, label=term.replace("_ce", " probe"))
    axes.set(xlabel="Step", ylabel="Unweighted term")
    axes.legend(frameon=False, ncols=4, fontsize=9)
    return figure


def overlap(pictures: Sequence[Mapping[str, Any]], count: int) -> Figure:
    """The token grid alone: reports get shared, so they hold no photograph."""
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    colours = ListedColormap(list(OVERLAP_COLOURS.values()))
    for place, picture in enumerate(pictures, 1):
        kinds = np.full(-(-len(picture["privacy"]) // picture["columns"]) * picture["columns"], 0)
        kinds[np.argsort(picture["privacy"])[::-1][:count]] += 1
        kinds[np.argsort(picture["utility"])[::-1][:count]] += 2
        axes = figure.add_subplot(1, len(pictures), place, aspect="equal")
        cells = kinds.reshape(-1, picture["columns"])[::-1]
        axes.pcolormesh(cells, cmap=colours, vmin=0, vmax=3, edgecolors="white", linewidth=0.5)
        axes.set_title(picture["id"][:24], fontsize=9, parse_math=False)
        axes.set_axis_off()
    patches = [Patch(color=colour, label=name) for name, colour in OVERLAP_COLOURS.items()]
    figure.legend(handles=patches[1:], loc="outside lower center", ncols=3, frameon=False)
    return figure
