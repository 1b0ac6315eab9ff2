"""Tell a file's format from its first rows."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice

from curation.rows import Refusal, Unused
from curation.sources.containers import IsHeader, read_all, read_items
from curation.sources.folders import File
from curation.sources.formats import FORMATS
from curation.sources.formats.base import Context, Format, Items, Rows
from curation.sources.formats.table import TABLE
from curation.sources.formats.vqa import VIZWIZ
from curation.sources.items import Fields, Item
from curation.sources.roles import IGNORE, METADATA, usual_role
from modeling.errors import with_flag
from modeling.tables import field_name
from pairveil.core.errors import UserError

_ROWS_SEEN = 50


class UnknownColumns(UserError):
    """A table in which only the user can point out the image."""

    def __init__(self, message: str, columns: list[str]) -> None:
        super().__init__(message, flag="--column ROLE=NAME")
        self.columns = columns


def items_of(file: File, columns: Mapping[str, str]) -> Items:
    return read_items(file, *_headers(columns))


def detect(file: File, stated: str, columns: Mapping[str, str]) -> Format:
    """Raises UserError if no format fits, or if the one that was stated does not."""
    first = list(islice(items_of(file, columns), _ROWS_SEEN))
    if not first:
        raise UserError("The file holds no rows.")
    rows = [each.fields for each in first if isinstance(each, Item)]
    if not rows and isinstance(refusal := first[0], Refusal):
        place = refusal.where.rpartition(", ")[2]
        raise UserError(f"No row can be read. At {place}: {refusal.reason}")
    known = FORMATS.get(stated)
    if known and any(known.recognises(x) or known.recognises(_renamed(x, columns)) for x in rows):
        return known
    votes = Counter(filter(None, (fitting(each, columns) for each in rows)))
    if not votes:
        wanted = f"{known.name} needs {known.needs}" if known else "none of them gives an image"
        fields = ", ".join(rows[0].names[:12])[:300]
        raise UnknownColumns(f"Its rows have the fields {fields}, but {wanted}.", rows[0].names)
    found = votes.most_common(1)[0][0]
    if stated:
        raise UserError(
            f"It looks like the format {found.name}, not {stated}. "
            "Leave the format out, and it is detected."
        )
    return found


def read_file(found: Format, context: Context, name_flags: bool) -> Rows:
    unused: list[Unused] = []

    def items() -> Items:
        for each in read_all(context.file, *_headers(context.columns)):
            if isinstance(each, Unused):
                unused.append(each)
            else:
                yield each

    try:
        yield from found.read(items(), _rereading(context))
    except UserError as error:
        yield Refusal(context.file.name, with_flag(error) if name_flags else str(error))
    yield from unused


def roles_in(found: Format, context: Context) -> dict[str, str]:
    """Empty unless the file is a table that can be read."""
    context = _rereading(context)
    try:
        return found.roles(context.again(), context) if found.roles else {}
    except UserError:
        return {}


def fitting(fields: Fields, columns: Mapping[str, str]) -> Format | None:
    def first(row: Fields) -> Format | None:
        return next((each for each in FORMATS.values() if each.recognises(row)), None)

    # VizWiz is known only by the columns that it lacks, which the user may have pointed out.
    if (found := first(fields)) not in (None, VIZWIZ) or not columns:
        return found
    return found if (stated := first(_renamed(fields, columns))) is found else stated and TABLE


def _rereading(context: Context) -> Context:
    return replace(context, again=partial(items_of, context.file, context.columns))


def _renamed(fields: Fields, columns: Mapping[str, str]) -> Fields:
    roles = {field_name(name): x for name, x in columns.items() if x not in (METADATA, IGNORE)}
    return Fields({roles.get(field_name(name), name): x for name, x in fields.written.items()})


def _headers(columns: Mapping[str, str]) -> Iterator[IsHeader]:
    """The surest first, as a title above the header may be a column's usual name too."""

    def is_known(fields: Fields) -> bool:
        roles = set(map(usual_role, _renamed(fields, columns).names)) - {""}
        return (found := fitting(fields, columns)) is not None and (
            len(roles) > 1 or not found.adds_to_images
        )

    yield is_known
    yield lambda fields: len(fields.names) > 1 and fitting(fields, columns) is not None
    yield lambda fields: sum(map(bool, map(usual_role, fields.names))) > 1
    yield lambda fields: fitting(fields, columns) is not None
