"""An import stores no label that it read under a scheme which has changed since."""

from collections.abc import Sequence

from annotations.schemes import versions
from curation.hooks import NewRecord, on_import
from curation.models import Dataset


@on_import
def require_same_scheme(dataset: Dataset, records: Sequence[NewRecord]) -> None:
    if any(each.labels for each in records):
        versions.require_current(dataset)
