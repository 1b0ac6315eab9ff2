"""Concept lists: the shipped DPV-PD 2.0 one, W3C's own pd.csv, or any CSV of names."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from modeling.errors import ModelingError
from modeling.privlex.taxonomy import paper_terms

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
        return [_concept(row, examples) for row in read_rows(SHIPPED)]
    return concepts_from(read_rows(Path(source)), str(source), examples=examples)


def concepts_from(rows: list[Row], source: str, *, examples: bool = False) -> list[Concept]:
    if rows and {"term", "label", "definition", "hasbroader"} <= rows[0].keys():
        rows = paper_terms(rows)
    if not rows:
        raise ModelingError(f"{source} holds no concepts.")
    if not rows[0].keys() & set(NAME_COLUMNS):
        raise ModelingError(f"{source} needs a first line with the columns name and description.")
    concepts = [_concept(row, examples) for row in rows]
    _check(concepts, source)
    risks = {each.name.casefold(): each.risk for each in load_concepts()}
    return [replace(each, risk=risks.get(each.name.casefold(), "")) for each in concepts]


def read_rows(path: Path) -> list[Row]:
    try:
        return parse_rows(decode(path.read_bytes()), str(path))
    except FileNotFoundError:
        raise ModelingError(f"{path} does not exist.") from None


def decode(raw: bytes) -> str:
    """The text of a file in UTF-8, or in an encoding that spreadsheets save."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", "replace")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace")


def parse_rows(text: str, source: str) -> list[Row]:
    """A CSV's rows under lower-case column names."""
    not_csv = ModelingError(f"{source} is not a CSV file with a header.")
    if "\0" in text:
        raise not_csv
    text = text.lstrip()
    separator = max(",;\t", key=text.partition("\n")[0].count)
    try:
        header, *lines = csv.reader(io.StringIO(text, None), delimiter=separator, strict=True)
    except (ValueError, csv.Error):
        raise not_csv from None
    columns = [column.strip().casefold() for column in header]
    rows = []
    for number, cells in enumerate(lines, 2):
        cells = [cell.strip() for cell in cells]
        if any(cells[len(columns) :]):
            raise ModelingError(
                f"Row {number} of {source} has more cells than the header. "
                f'Put a text that holds "{separator}" in double quotes.'
            )
        if any(cells):
            rows.append(dict.fromkeys(columns, "") | dict(zip(columns, cells, strict=False)))
    return rows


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
