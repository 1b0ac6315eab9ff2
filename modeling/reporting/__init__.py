"""One-file HTML reports, with no script and no outside request. Needs the ml extra."""

from modeling.reporting.figures import PALETTE, new_figure
from modeling.reporting.page import Card, Cell, Chip, Report, Stat

__all__ = ["PALETTE", "Card", "Cell", "Chip", "Report", "Stat", "new_figure"]
