"""Stream the rows of a Parquet file."""

from collections.abc import Iterator
from typing import Any

from curation.rows import Refusal
from curation.sources.folders import File
from curation.sources.items import Fields, Item
from pairveil.errors import UserError

MAX_ROW_GROUP_BYTES = 4_000_000_000
_ROWS_AT_ONCE = 16
_BUFFER_BYTES = 1 << 20


def read_parquet(file: File) -> Iterator[Item | Refusal]:
    import pyarrow.parquet

    with file.open() as raw:
        try:
            table = pyarrow.parquet.ParquetFile(raw, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            _check_size(table.metadata)
            batches = table.iter_batches(_ROWS_AT_ONCE, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield Item(f"{file.name}, row {number}", Fields(row))
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
            raise UserError("The Parquet file is damaged or cut short. Copy it again.") from None


def _check_size(metadata: Any) -> None:
    for number in range(metadata.num_row_groups):
        if metadata.row_group(number).total_byte_size > MAX_ROW_GROUP_BYTES:
            raise UserError(
                f"A row group unpacks to over {MAX_ROW_GROUP_BYTES:,} bytes. "
                "Write the file again with a smaller row_group_size."
            )
