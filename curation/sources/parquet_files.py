"""Stream the rows of a Parquet file."""

from collections.abc import Iterator
from typing import IO, Any

from curation.rows import Refusal
from curation.sources.folders import File
from curation.sources.items import Fields, Item
from curation.sources.limits import FREE_BYTES, MAX_EXPANSION
from modeling.text import MAX_ROW, ROW_TOO_LONG
from pairveil.core.errors import UserError

MAX_ROW_GROUP_BYTES = 4_000_000_000
_ROWS_AT_ONCE = 16
_BUFFER_BYTES = 1 << 20
# What a row, or an element of a list, takes in memory however small it is on disk.
_VALUE_BYTES = 32
# Many questions may share an image, which is stored once, so its bytes count for less than text.
_SHARED_IMAGES = 10
_LONG_TEXT = (
    f"Its texts unpack to far more than its size allows. A row may have {MAX_ROW:,} characters: "
    "shorten or remove the long ones."
)


def read_parquet(file: File) -> Iterator[Item | Refusal]:
    import pyarrow.parquet

    size = file.folder.size(file.name)
    allowed = FREE_BYTES + MAX_EXPANSION * size
    with file.open() as raw:
        try:
            table = pyarrow.parquet.ParquetFile(raw, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            largest = _check_sizes(table.metadata, allowed)
            _check_lists(raw, table.metadata, allowed)
            # Every row may share one value that is as large as its row group.
            at_once = min(_ROWS_AT_ONCE, (FREE_BYTES // 2 + _ROWS_AT_ONCE * size) // (largest + 1))
            batches = table.iter_batches(max(at_once, 1), use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                where, characters = f"{file.name}, row {number}", _length(row, str)
                allowed -= characters + _length(row, bytes) // _SHARED_IMAGES
                if allowed < 0:
                    raise UserError(
                        f"From row {number} on, it unpacks to far more than its size allows, as "
                        "its rows share long values. Shorten those, or split the file."
                    )
                too_long = characters > MAX_ROW
                yield (
                    Refusal(where, ROW_TOO_LONG)
                    if too_long
                    else Item(where, Fields(row), in_table=True)
                )
        except MemoryError:
            raise UserError(
                "There is not enough memory to read it. Write it with a smaller row_group_size."
            ) from None
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
            raise UserError("The Parquet file is damaged or cut short. Copy it again.") from None


def _check_sizes(metadata: Any, allowed: int) -> int:
    """Refuse what the file's own index shows to be too large. Gives the largest group's bytes."""
    total = largest = 0
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        unpacked = 0
        for number in range(group.num_columns):
            chunk, column = group.column(number), metadata.schema.column(number)
            is_text = column.logical_type.type in ("STRING", "JSON")
            most = 4 * MAX_ROW + MAX_EXPANSION * chunk.total_compressed_size
            if is_text and chunk.total_uncompressed_size > most:
                raise UserError(_LONG_TEXT)
            unpacked += max(chunk.total_uncompressed_size, column.length * chunk.num_values)
            total += _VALUE_BYTES * max(chunk.num_values - group.num_rows, 0)
        if unpacked > MAX_ROW_GROUP_BYTES:
            raise UserError(
                f"A row group unpacks to over {MAX_ROW_GROUP_BYTES:,} bytes. "
                "Write the file again with a smaller row_group_size."
            )
        total, largest = total + unpacked + _VALUE_BYTES * group.num_rows, max(largest, unpacked)
    if total > allowed:
        raise UserError(
            f"It unpacks to {total:,} bytes, over the limit of {allowed:,} for a file of its "
            "size. If you trust it, split it."
        )
    return largest


def _check_lists(raw: IO[bytes], metadata: Any, allowed: int) -> None:
    """One row's list may repeat a long value without end, so lists are measured while packed."""
    import pyarrow.compute
    import pyarrow.parquet

    for number, column in enumerate(metadata.schema):
        if not column.max_repetition_level or column.physical_type != "BYTE_ARRAY":
            continue
        packed = pyarrow.parquet.ParquetFile(raw, metadata=metadata, read_dictionary=[column.path])
        for group in range(metadata.num_row_groups):
            if metadata.row_group(group).column(number).has_dictionary_page:
                table = packed.reader.read_row_group(group, [number], use_threads=False)
                for leaf in (each for chunk in table[0].chunks for each in _leaves(chunk)):
                    lengths = pyarrow.compute.binary_length(leaf.dictionary).take(leaf.indices)
                    if (pyarrow.compute.sum(lengths).as_py() or 0) > allowed:
                        raise UserError(_LONG_TEXT)


def _leaves(array: Any) -> Iterator[Any]:
    if hasattr(array, "dictionary"):
        yield array
    elif hasattr(array, "values"):
        yield from _leaves(array.values)
    elif hasattr(array, "field"):
        for inner in array.flatten():
            yield from _leaves(inner)


def _length(value: object, kind: type[str] | type[bytes]) -> int:
    """Of all the texts, or all the bytes, at any depth."""
    if isinstance(value, dict | list | tuple):
        return sum(
            _length(each, kind) for each in (value.values() if isinstance(value, dict) else value)
        )
    return len(value) if isinstance(value, kind) else 0
