"""Tell a file's format from its first rows."""

from collections import Counter
from itertools import islice

from curation.rows import Refusal
from curation.sources.containers import read_items
from curation.sources.folders import File
from curation.sources.formats import FORMATS
from curation.sources.formats.base import Context, Format, Rows
from curation.sources.items import Fields, Item
from pairveil.core.errors import UserError

_ROWS_SEEN = 50


def detect(file: File, stated: str = "") -> Format:
    """Raises UserError if no format fits, or if the one that was stated does not."""
    first = list(islice(read_items(file, _is_header), _ROWS_SEEN))
    if not first:
        raise UserError("The file holds no rows.")
    rows = [each.fields for each in first if isinstance(each, Item)]
    if not rows and isinstance(refusal := first[0], Refusal):
        place = refusal.where.rpartition(", ")[2]
        raise UserError(f"No row can be read. At {place}: {refusal.reason}")
    if stated in FORMATS and any(map(FORMATS[stated].recognises, rows)):
        return FORMATS[stated]
    votes = Counter(filter(None, map(_fitting, rows)))
    if not votes:
        known = FORMATS.get(stated)
        wanted = f"{known.name} needs {known.needs}" if known else "they fit no known format"
        raise UserError(
            f"Its rows have the fields {', '.join(rows[0].names[:12])[:300]}, but {wanted}. "
            "The manual's page on importing lists each format's fields."
        )
    found = votes.most_common(1)[0][0]
    if stated:
        raise UserError(
            f"It looks like the format {found.name}, not {stated}. "
            "Leave the format out, and it is detected."
        )
    return found


def read_file(found: Format, context: Context) -> Rows:
    try:
        yield from found.read(read_items(context.file, _is_header), context)
    except UserError as error:
        yield Refusal(context.file.name, str(error))


def _fitting(fields: Fields) -> Format | None:
    return next((each for each in FORMATS.values() if each.recognises(fields)), None)


def _is_header(fields: Fields) -> bool:
    return _fitting(fields) is not None
