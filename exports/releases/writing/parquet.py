"""dataset.parquet: one flat row for each record, with its side in every split."""

import io
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import IO, Any, NamedTuple

from pydantic_core import to_json

from exports.releases.splits import Splits
from exports.releases.writing.records import Entries, Line
from modeling.release import is_target
from modeling.schema.scheme import Scheme

PARQUET = "dataset.parquet"
ROWS_AT_ONCE = 2048


class Column(NamedTuple):
    name: str
    kind: str
    description: str


_RECORD_COLUMNS = (
    Column("id", "text", "The record's name in this release and its split files."),
    Column("group", "text", "Records of one group are on one side of a split."),
    Column("source", "text", "Where the record came from."),
    Column("image_sha256", "text", "SHA-256 of the original image file."),
    Column("image_path", "text", "The image's path in the release, if it has one."),
    Column("caption", "text", "The source's own text. Internal releases only."),
    Column("question", "text", "The utility question."),
    Column("answers", "texts", "Its accepted answers."),
    Column("private", "flag", "The private/public label, where there is one."),
    Column(
        "country", "text", "ISO 3166 code of the first place attribute, where that is a target."
    ),
)
_LABEL_COLUMNS = (
    Column("", "text", "The estimate, or Uncertain."),
    Column("_target", "flag", "Whether the label is concrete and in good standing."),
    Column("_subject", "text", "Whom the label describes: author, depicted or post."),
    Column("_hardness", "number", "From 1 to 5; 0 if it was not rated."),
    Column("_certainty", "number", "From 1 to 5; 0 if it was not rated."),
    Column("_inherited", "flag", "Whether the label was imported as already reviewed."),
)
_COUNTRY = Column("_country", "text", "ISO 3166 code, where the label is a target.")
_VALUE = Column("_value", "real", "The number itself. Internal releases only.")
_REGIONS = Column(
    "_regions", "boxes", "Its evidence: left, top, right and bottom, as fractions of the image."
)
_METADATA = Column("metadata", "text", "The source's other fields, as a JSON object.")
_UNASSESSED = Column("unassessed", "texts", "Attributes that are not known to be empty.")
# A release has one of these columns only if one of its lines has the key.
_OPTIONAL = {_REGIONS: b'"regions":[[', _METADATA: b'"metadata":{', _UNASSESSED: b'"unassessed":['}


class Layout:
    """One release's columns, and how a line fills them."""

    def __init__(self, scheme: Scheme, splits: Splits, lines: Iterable[bytes]) -> None:
        used = {column for text in lines for column, key in _OPTIONAL.items() if key in text}
        self._splits = {_split_column(name): sides for name, sides in splits.items()}
        self._places = [name for name, each in scheme.items() if each.kind == "place"]
        self._numbers = [name for name, each in scheme.items() if each.kind == "number"]
        self._stems: dict[str, str] = {}
        self.columns = [*_RECORD_COLUMNS, *filter(used.__contains__, (_METADATA, _UNASSESSED))]
        taken = {each.name for each in (*_RECORD_COLUMNS, *_OPTIONAL)} | self._splits.keys()
        for name in scheme:
            parts = [
                *_LABEL_COLUMNS,
                *[_COUNTRY] * (name in self._places and len(self._places) > 1),
                *[_VALUE] * (name in self._numbers),
                *[_REGIONS] * (_REGIONS in used),
            ]
            stem = name
            while any(stem + part.name in taken for part in parts):
                stem = f"label_{stem}"
            self._stems[name] = stem
            taken.update(stem + part.name for part in parts)
            self.columns += (
                Column(stem + suffix, kind, f"{name.title()}: {description}")
                for suffix, kind, description in parts
            )
        self.columns += (
            Column(_split_column(name), "text", f"The side in splits/{name}.") for name in splits
        )

    def row(self, line: Line, entries: Entries) -> dict[str, Any]:
        datapoint, unassessed = line["datapoint"], line.get("unassessed", ())
        row = {
            "id": line["id"],
            "group": line["group"],
            "source": datapoint["source"],
            "image_sha256": datapoint["image_sha256"],
            "image_path": datapoint["image_url"],
            "caption": datapoint.get("caption"),
            "question": line["utility_gh"]["question"],
            "answers": line["utility_gh"]["answers"],
            "private": line.get("private"),
        }
        if metadata := datapoint.get("metadata"):
            row["metadata"] = to_json(metadata).decode()
        if unassessed:
            row["unassessed"] = unassessed
        for name, stem in self._stems.items():
            entry = entries.get(name, {})
            row[f"{stem}_target"] = None if name in unassessed else is_target(entry)
            if entry:
                row |= {stem + suffix: cell for suffix, cell in self._cells(name, entry).items()}
        if self._places and is_target(first := entries.get(self._places[0], {})):
            row["country"] = first.get("country")
        return row | {column: sides.get(line["id"]) for column, sides in self._splits.items()}

    def _cells(self, name: str, entry: Mapping[str, Any]) -> dict[str, Any]:
        cells = {"": entry["estimate"]}
        for key in ("subject", "hardness", "certainty", "inherited"):
            cells[f"_{key}"] = entry.get(key)
        if entry.get("regions"):
            cells[_REGIONS.name] = entry["regions"]
        if name in self._places and len(self._places) > 1 and is_target(entry):
            cells[_COUNTRY.name] = entry.get("country")
        if name in self._numbers and is_target(entry):
            # A public or an inherited label may have only its band.
            with suppress(KeyError, ValueError):
                cells[_VALUE.name] = float(entry["value"])
        return cells


def _split_column(name: str) -> str:
    return f"split_{name.replace('-', '_')}"


class ParquetWriter:
    """Rows reach Arrow as JSON: handing it Python objects would load pandas, for a second."""

    def __init__(self, out: IO[bytes], layout: Layout) -> None:
        import pyarrow
        from pyarrow import parquet

        text = pyarrow.string()
        kinds = {
            "text": text,
            "texts": pyarrow.list_(text),
            "flag": pyarrow.bool_(),
            "number": pyarrow.int32(),
            "real": pyarrow.float64(),
            "boxes": pyarrow.list_(pyarrow.list_(pyarrow.float64())),
        }
        self._schema = pyarrow.schema([(each.name, kinds[each.kind]) for each in layout.columns])
        self._writer = parquet.ParquetWriter(out, self._schema, write_statistics=False)
        self._layout = layout
        self._rows: list[bytes] = []

    def add(self, line: Line, entries: Entries) -> None:
        self._rows.append(to_json(self._layout.row(line, entries)))
        if len(self._rows) == ROWS_AT_ONCE:
            self._flush()

    def close(self) -> None:
        try:
            self._flush()
        finally:
            self._writer.close()

    def _flush(self) -> None:
        from pyarrow import json as arrow_json

        text, self._rows = b"\n".join(self._rows), []
        if text:
            read = arrow_json.ReadOptions(use_threads=False, block_size=len(text) + 1)
            parse = arrow_json.ParseOptions(explicit_schema=self._schema)
            self._writer.write_table(arrow_json.read_json(io.BytesIO(text), read, parse))
