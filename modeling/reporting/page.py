"""Build a report from top to bottom. Every text is escaped, so pass plain text."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import jinja2
from PIL import Image

from modeling.files import write_text
from modeling.reporting.plots import data_uri, figure_uri, thumbnail_uri
from modeling.table_files import Cell as Cell
from modeling.table_files import Table, cell

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLES = "tables"
Tone = Literal["plain", "warm", "cool"]


class Stat(NamedTuple):
    """A headline figure."""

    label: str
    value: str
    detail: str = ""


class Chip(NamedTuple):
    text: str
    tone: Tone = "plain"


class Card(NamedTuple):
    """A picture with a few words. A `blurred` one is blurred until the reader asks to see it."""

    picture: Image.Image
    title: str
    lines: Sequence[str] = ()
    chips: Sequence[Chip] = ()
    blurred: bool = False


class Report:
    def __init__(self, title: str, subtitle: str = "") -> None:
        self.title, self.subtitle = title, subtitle
        self._blocks: list[dict[str, Any]] = []
        self._tables: dict[str, Table] = {}

    def heading(self, text: str) -> None:
        self._add("heading", text=text)

    def paragraph(self, text: str) -> None:
        self._add("paragraph", text=text)

    def note(self, *texts: str) -> None:
        """Cautions that the reader should not miss."""
        for text in texts:
            self._add("note", text=text)

    def stats(self, stats: Iterable[Stat]) -> None:
        self._add("stats", stats=list(stats))

    def facts(self, facts: Mapping[str, object]) -> None:
        """Names and values, such as a run's settings."""
        self._add("facts", facts=dict(facts))

    def table(
        self,
        columns: Sequence[str],
        rows: Iterable[Sequence[object]],
        *,
        caption: str = "",
        text_columns: Collection[int] = (0,),
        folded: str = "",
        name: str = "",
    ) -> None:
        """Columns hold figures, set to the right, unless they are in `text_columns`.

        None shows as a dash, and a float to three places. With `folded`, the table is
        closed under that title until the reader opens it. With `name`, `write` also saves it as
        CSV and LaTeX, where erasure does not reach: give none to a table that shows records.
        """
        table = Table(columns, [list(map(cell, row)) for row in rows], caption, text_columns)
        self._add("table", folded=folded, **table._asdict())
        if name:
            self._tables[name] = table

    def figure(self, figure: Figure, caption: str) -> None:
        self._add("figure", uri=figure_uri(figure), caption=caption)

    def drawing(self, svg: str, caption: str) -> None:
        self._add("figure", uri=data_uri("image/svg+xml", svg.encode()), caption=caption)

    def unveil_all(self) -> None:
        """One switch that shows every blurred card."""
        self._add("unveil")

    def cards(self, cards: Iterable[Card]) -> None:
        """Only a thumbnail of each picture is kept, so `cards` may be a long generator."""
        shown = [card._asdict() | {"picture": thumbnail_uri(card.picture)} for card in cards]
        self._add("cards", cards=shown)

    @contextmanager
    def records(self) -> Iterator[None]:
        """Add inside this whatever shows a record's content, so that erasure can cut it out."""
        self._add("records", mark="records")
        yield
        self._add("records", mark="/records")

    def html(self) -> str:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("modeling.reporting", "."),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        return templates.get_template("page.html").render(
            title=self.title, subtitle=self.subtitle, blocks=self._blocks
        )

    def write(self, path: Path) -> None:
        """The page, and its named tables in a folder beside it."""
        write_text(path, self.html())
        for name, table in self._tables.items():
            table.write(path.parent / TABLES, name)

    def _add(self, kind: str, **content: Any) -> None:
        self._blocks.append({"kind": kind, **content})
