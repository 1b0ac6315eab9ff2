"""One-file HTML reports, with no script and no outside request. Figures need the ml extra."""

from modeling.reporting.page import Card, Cell, Chip, Report, Stat
from modeling.reporting.plots import PALETTE, new_figure

__all__ = ["PALETTE", "Card", "Cell", "Chip", "Report", "Stat", "new_figure"]
