"""dataset.parquet: one flat row for each record, with its side in every split."""

import io
from collections.abc import Iterable
from typing import IO, Any, NamedTuple

from pydantic_core import to_json

from exports.releases.splits import Splits
from exports.releases.writing.records import Entries, Line
from modeling.release import is_target
from modeling.schema.attributes import ATTRIBUTES

PARQUET = "dataset.parquet"
ROWS_AT_ONCE = 2048
# The attribute that fills the `country` column.
_PLACE = next((name for name, each in ATTRIBUTES.items() if each.kind == "place"), "")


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
    Column("country", "text", "ISO 3166 code of the location, where that is a target."),
)
_LABEL_COLUMNS = (
    Column("", "text", "The estimate, or Uncertain."),
    Column("_target", "flag", "Whether the label is concrete and in good standing."),
    Column("_subject", "text", "Whom the label describes: author, depicted or post."),
    Column("_hardness", "number", "From 1 to 5; 0 if it was not rated."),
    Column("_certainty", "number", "From 1 to 5; 0 if it was not rated."),
    Column("_inherited", "flag", "Whether the label was imported as already reviewed."),
)


def columns(splits: Iterable[str]) -> list[Column]:
    return [
        *_RECORD_COLUMNS,
        *(
            Column(attribute + suffix, kind, f"{attribute.title()}: {description}")
            for attribute in ATTRIBUTES
            for suffix, kind, description in _LABEL_COLUMNS
        ),
        *(Column(_split_column(name), "text", f"The side in splits/{name}.") for name in splits),
    ]


def _split_column(name: str) -> str:
    return f"split_{name.replace('-', '_')}"


class ParquetWriter:
    """Rows reach Arrow as JSON: handing it Python objects would load pandas, for a second."""

    def __init__(self, out: IO[bytes], splits: Splits) -> None:
        import pyarrow
        from pyarrow import parquet

        text = pyarrow.string()
        kinds = {
            "text": text,
            "texts": pyarrow.list_(text),
            "flag": pyarrow.bool_(),
            "number": pyarrow.int32(),
        }
        self._schema = pyarrow.schema([(each.name, kinds[each.kind]) for each in columns(splits)])
        self._writer = parquet.ParquetWriter(out, self._schema, write_statistics=False)
        self._splits = {_split_column(name): sides for name, sides in splits.items()}
        self._rows: list[bytes] = []

    def add(self, line: Line, entries: Entries) -> None:
        sides = {column: sides.get(line["id"]) for column, sides in self._splits.items()}
        self._rows.append(to_json(_row(line, entries) | sides))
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


def _row(line: Line, entries: Entries) -> dict[str, Any]:
    datapoint = line["datapoint"]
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
    for attribute in ATTRIBUTES:
        entry = entries.get(attribute, {})
        row[f"{attribute}_target"] = is_target(entry)
        if entry:
            row[attribute] = entry["estimate"]
            for key in ("subject", "hardness", "certainty", "inherited"):
                row[f"{attribute}_{key}"] = entry.get(key)
    if row.get(f"{_PLACE}_target"):
        row["country"] = entries[_PLACE].get("country")
    return row
