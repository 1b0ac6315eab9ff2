"""Import files: what the command and an upload both call."""

from collections.abc import Sequence
from pathlib import Path

from curation.importing.importer import import_rows
from curation.importing.options import Options as Options
from curation.importing.outcome import Outcome
from curation.importing.reading import reading
from curation.importing.sampling import sample
from curation.models import Dataset
from pairveil.core.accounts.models import User
from pairveil.core.jobs.attempt import Report


def import_files(
    dataset: Dataset,
    paths: Sequence[Path],
    options: Options,
    *,
    images: Sequence[Path] = (),
    uploaded: bool = False,
    by: User | None = None,
    report: Report | None = None,
) -> Outcome:
    with reading(dataset, paths, options, images=images, uploaded=uploaded, by=by) as reader:
        rows = (
            sample(reader.rows, options.sample, options.seed) if options.sample else reader.rows()
        )
        outcome = import_rows(
            dataset,
            rows,
            reviewed=options.reviewed,
            dry_run=options.dry_run,
            across_sources=not options.source,
            report=report,
        )
        outcome.skipped, outcome.notes = reader.skipped, reader.notes
    return outcome
