"""Concept lists: the shipped DPV-PD 2.0 one, W3C's own pd.csv, or any CSV of names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from modeling.errors import ModelingError
from modeling.privlex.taxonomy import paper_terms
from modeling.tables import field_name, read_table
from modeling.text import read_text

SHIPPED = Path(__file__).with_name("dpv") / "concepts.csv"
SHIPPED_NAME = "pairveil"
NAME_COLUMNS = ("name", "label", "concept", "term")
Row = dict[str, str]


@dataclass(frozen=True)
class Concept:
    """`text` is what the encoder reads. `risk` names the kind of harm, if it is high-risk."""

    id: str
    name: str
    text: str
    group: str = ""
    risk: str = ""


def load_concepts(source: str | Path = SHIPPED_NAME, *, examples: bool = False) -> list[Concept]:
    """Read a concept list. With `examples`, each text ends with the concept's narrower terms."""
    if source == SHIPPED_NAME:
        return [_concept(row, examples) for row in _rows(read_text(SHIPPED), SHIPPED.name)]
    return concepts_from(read_text(Path(source)), str(source), examples=examples)


def concepts_from(text: str, source: str, *, examples: bool = False) -> list[Concept]:
    rows = _rows(text, source)
    if rows and {"term", "label", "definition", "hasbroader"} <= rows[0].keys():
        rows = paper_terms(rows)
    if not rows:
        raise ModelingError(f"{source} holds no concepts.")
    concepts = [_concept(row, examples) for row in rows]
    _check(concepts, source)
    risks = {each.name.casefold(): each.risk for each in load_concepts()}
    return [replace(each, risk=risks.get(each.name.casefold(), "")) for each in concepts]


def _rows(text: str, source: str) -> list[Row]:
    first_line = {*map(field_name, re.split(r"[,;\t|]", text.lstrip().partition("\n")[0]))}

    def is_header(columns: set[str]) -> bool:
        # Lower down in a list without a header, "Name" is a concept.
        is_sure = columns & {"description", "definition", "text"} or first_line & set(NAME_COLUMNS)
        return bool(is_sure and columns & set(NAME_COLUMNS))

    return read_table(text, source, is_header, needs="name and description")


def _concept(row: Row, examples: bool) -> Concept:
    name = next(row[column] for column in NAME_COLUMNS if column in row)
    description = row.get("description") or row.get("definition") or f"information about {name}"
    text = row.get("text") or f"{name}: {description.lower().removesuffix('.')}"
    if examples and row.get("narrower"):
        text += f" (e.g., {row['narrower'].lower().replace(';', ',')})"
    return Concept(row.get("id") or name, name, text, row.get("group", ""), row.get("risk", ""))


def _check(concepts: Sequence[Concept], source: str) -> None:
    if not all(each.name for each in concepts):
        raise ModelingError(f"A concept in {source} has no name.")
    for values in ([each.id for each in concepts], [each.name for each in concepts]):
        value, count = Counter(values).most_common(1)[0]
        if count > 1:
            raise ModelingError(f"{source} lists {value!r} more than once.")
