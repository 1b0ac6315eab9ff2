"""Turn what a user named into rows, refusals and what was not used."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from curation.importing.gathering import DataFile, Gathered, gather, open_folder
from curation.importing.options import Options
from curation.models import Dataset
from curation.reddit.dump_images import Dump
from curation.reddit.dumps import dump_rows
from curation.rows import Refusal, Row
from curation.sources.detection import read_file
from curation.sources.folders import DiskFolder, File, Folder
from curation.sources.formats import captions
from curation.sources.formats.base import Context, Rows
from curation.sources.formats.images import image_row
from curation.sources.image_finder import Finder, is_image_name
from curation.sources.roles import Columns
from modeling.errors import with_flag
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError


@contextmanager
def reading(
    dataset: Dataset,
    paths: Sequence[Path],
    options: Options,
    *,
    images: Sequence[Path] = (),
    uploaded: bool = False,
    by: User | None = None,
) -> Iterator["Reader"]:
    """Images that come with a dump, or are uploaded with a data file, serve only its rows."""
    with ExitStack() as stack:
        folders = [open_folder(path, stack) for path in images]
        gathered = gather(list(paths), options.format, stack)
        folders += gathered.albums
        if uploaded or gathered.dumps:
            folders += [DiskFolder(each) for each in {file.folder.place for file in gathered.loose}]
        has_records = any(each.format is not captions.FORMAT for each in gathered.data)
        if uploaded and not gathered.dumps and (has_records or gathered.refused):
            gathered.albums, gathered.loose = [], []
        yield Reader(dataset, gathered, folders, options, uploaded, by)


@dataclass
class Reader:
    dataset: Dataset
    gathered: Gathered
    # Where images are looked for.
    folders: list[Folder]
    options: Options
    uploaded: bool
    by: User | None

    def __post_init__(self) -> None:
        self.skipped: Counter[str] = Counter()
        self._finder = cache(self._new_finder)

    def tables(self) -> list[Columns]:
        """The files whose columns take roles."""
        return []

    def rows(self) -> Rows:
        """From the start, each time that it is called."""
        self.skipped.clear()
        self.skipped.update(self.gathered.skipped)
        yield from self.gathered.refused
        for row in self._file_rows():
            if isinstance(row, Row) and self.options.source:
                row.source = self.options.source
            yield row
        if self.gathered.dumps:
            yield from self._dump_rows()

    def _file_rows(self) -> Rows:
        companions = [each.file for each in self.gathered.data]
        captioned: set[str] = set()
        held_back: set[str] = set()
        for data in self.gathered.data:
            finder = self._finder(None if self.folders else data.found_in)
            rows = read_file(data.format, Context(data.file, finder, companions))
            is_captions = data.format is captions.FORMAT
            yield from _noting_captions(data, rows, captioned, held_back) if is_captions else rows
        # Images beside a dump are no records, as they may be of posts that are left out.
        for file in () if self.gathered.dumps else self._plain_images():
            row = image_row(file)
            if row.image_key not in captioned and file.base_name not in held_back:
                yield row

    def _plain_images(self) -> Iterator[File]:
        yield from self.gathered.loose
        of_dumps = dict.fromkeys(folder for _, folder in self.gathered.dumps if folder)
        for folder in (*self.gathered.albums, *of_dumps):
            yield from (File(folder, name) for name in folder.names() if is_image_name(name))

    def _new_finder(self, own: Folder | None) -> Finder:
        """It looks in `own` too, which is the folder that a data file was found in."""
        folders = {each.place: each for each in (*self.folders, own) if each}
        advice = (
            "Upload it with the file, by itself or in a zip."
            if self.uploaded
            else "Name the folder that holds it with --images."
        )
        return Finder(list(folders.values()), advice)

    def _dump_rows(self) -> Rows:
        dumps = [Dump(file, self._finder(folder)) for file, folder in self.gathered.dumps]
        used: set[File] = set()
        try:
            yield from dump_rows(
                self.dataset,
                dumps,
                basis=self.options.basis,
                subreddits=self.options.subreddits,
                source=self.options.source,
                skipped=self.skipped,
                used=used,
                dry_run=self.options.dry_run,
                by=self.by,
            )
        except UserError as error:
            more = f" and {len(dumps) - 1:,} more" if dumps[1:] else ""
            reason = str(error) if self.uploaded else with_flag(error)
            yield Refusal(dumps[0].file.name + more, reason)
            return
        taken = {each.folder.place / each.name for each in used}
        self.skipped.update(
            "images of no imported post"
            for each in self._plain_images()
            if each.folder.place / each.name not in taken
        )


def _noting_captions(data: DataFile, rows: Rows, captioned: set[str], held_back: set[str]) -> Rows:
    """An image whose caption was refused must wait, or it would be stored without one for good."""
    any_refused = False
    for row in rows:
        if isinstance(row, Row):
            captioned.add(row.image_key)
        else:
            any_refused = True
        yield row
    if any_refused:
        held_back |= captions.mentioned_names(data.file)
