"""A seeded subset that depends on the rows' ids, and not on their order."""

import hashlib
import heapq
from collections.abc import Callable, Iterator

from curation.rows import Refusal, Row, Unused


def sample(
    read: Callable[[], Iterator[Row | Refusal | Unused]], size: int, seed: int
) -> Iterator[Row | Refusal | Unused]:
    """Reads twice, so that no row is held. A larger sample contains the smaller one."""

    def lot(row: Row) -> bytes:
        return hashlib.sha256(ascii((seed, row.external_id)).encode()).digest()

    drawn = heapq.nsmallest(size, (lot(row) for row in read() if isinstance(row, Row)))
    # Sources may share an id, so the last lot may fit more rows than there is room for.
    left_at_last = drawn.count(drawn[-1]) if drawn else 0
    for row in read():
        if not isinstance(row, Row) or lot(row) < drawn[-1]:
            yield row
        elif lot(row) == drawn[-1] and left_at_last:
            left_at_last -= 1
            yield row
