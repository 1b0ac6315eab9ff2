"""Turn what a user named into rows, refusals and what was not used."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

from curation.importing.gathering import DataFile, Gathered, gather, open_folder
from curation.importing.options import Options
from curation.models import Dataset
from curation.reddit.dump_files import unread_columns, without_author
from curation.reddit.dump_images import Dump
from curation.reddit.dumps import dump_rows
from curation.rows import Refusal, Row, Unused
from curation.sources import sidecars
from curation.sources.detection import read_file, roles_in
from curation.sources.folders import DiskFolder, File, Folder
from curation.sources.formats.base import Context, Rows
from curation.sources.formats.images import image_row
from curation.sources.formats.vqa import VIZWIZ
from curation.sources.image_finder import Finder, is_image_name, stem_of
from curation.sources.mentions import mentioned_stems
from curation.sources.merging import merged
from curation.sources.roles import METADATA, Columns, check_roles
from curation.sources.table_rows import roles_of
from modeling.errors import with_flag
from modeling.tables import field_name
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError

# For one reason, and for all of them. The rest are counted.
MAX_NAMED, MAX_UNUSED = 500, 4000
_MAX_NOTES = 20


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
    """Raises UserError, before any row is read, for a wrong role, column or encoding."""
    check_roles(options.columns, dataset.scheme)
    _check_encoding(options.encoding)
    with ExitStack() as stack:
        searched = [open_folder(path, options.encoding, stack) for path in images]
        gathered = gather(list(paths), options, not uploaded, stack)
        reader = Reader(dataset, gathered, searched, options, uploaded, by)
        if options.columns:
            _check_columns(options.columns, reader.tables(), bool(gathered.refused))
        yield reader


def _check_encoding(name: str) -> None:
    try:
        b"\xff".decode(name or "ascii", "replace")
    except (LookupError, ValueError):
        message = f"There is no encoding {name!r}. Give one such as windows-1250 or gbk."
        raise UserError(message, field="encoding") from None


def _check_columns(stated: Iterable[str], tables: list[Columns], any_refused: bool) -> None:
    columns = {field_name(name): name for table in tables for name in table.roles}
    for name in stated:
        if field_name(name) not in columns and (columns or not any_refused):
            known = f" The columns are {', '.join(columns.values())[:300]}." if columns else ""
            raise UserError(f"No table has a column named {name}.{known}", field="columns")


@dataclass
class Reader:
    dataset: Dataset
    gathered: Gathered
    # Folders that are only there to look for images in.
    searched: list[Folder]
    options: Options
    uploaded: bool
    by: User | None

    def __post_init__(self) -> None:
        self.skipped: Counter[str] = Counter()
        self._finder = cache(self._new_finder)
        self._companions = [each.file for each in self.gathered.data]
        # By address, the files that rows took; and by stem, the file that an image waits for.
        self._taken: dict[str, str] = {}
        self._waiting: dict[str, str] = {}

    def tables(self) -> list[Columns]:
        """The files whose columns take roles."""
        return self._tables + self.gathered.unknown

    @property
    def notes(self) -> list[Unused]:
        """What was assumed in reading, and may need another look."""
        gathered = self.gathered
        files = chain(self._companions, dict(gathered.dumps), *gathered.sidecars.values())
        folders = (*gathered.folders, *self.searched, *(each.folder for each in files))
        doubt = UserError("If letters come out wrong, state the encoding.", flag="--encoding")
        advice = doubt if self.uploaded else with_flag(doubt)
        notes = [
            Unused(
                name,
                f"Read as {encoding}, for want of Unicode. {advice} "
                "A file that mixes encodings must be saved again as UTF-8.",
            )
            for folder in dict.fromkeys(folders)
            for name, encoding in folder.assumed.items()
        ]
        if not self.options.source and any(each.format is VIZWIZ for each in gathered.data):
            reason = "Its columns are those of VizWiz. If it is not that, give the source a name."
            notes.insert(0, Unused("The source VizWiz", reason))
        if len(more := notes[_MAX_NOTES:]) > 1:
            notes[_MAX_NOTES:] = [Unused(f"{len(more):,} more files", more[0].reason)]
        kept = {
            ", ".join(name for name, role in table.roles.items() if role == METADATA)[:500]: table
            for table in self._tables[:_MAX_NOTES]
        }
        return notes + [
            Unused(x.file, f"Kept as metadata: {names}.") for names, x in kept.items() if names
        ]

    def rows(self) -> Rows:
        """From the start, each time that it is called."""
        self.skipped.clear()
        self._taken.clear()
        named, more = Counter[str](), Counter[str]()
        for each in self._everything():
            if isinstance(each, Row) and self.options.source:
                each.source, each.source_guessed = self.options.source, False
            if not isinstance(each, Unused):
                yield each
            elif named[each.reason] < MAX_NAMED and named[""] < MAX_UNUSED:
                named.update(("", each.reason))
                yield each
            else:
                more[each.reason if each.reason in named else "They have other reasons."] += 1
        yield from (Unused(f"{count:,} more", reason) for reason, count in more.items())

    def _everything(self) -> Rows:
        gathered = self.gathered
        yield from gathered.refused
        for data in gathered.data:
            if not data.format.merges:
                yield from self._rows_of(data)
        yield from merged(self._described)
        if gathered.dumps:
            yield from self._dump_rows()
        for image in self._images(self._albums, self._loose):
            is_bare = sidecars.stem_address(image) not in gathered.sidecars
            if is_bare and image.address not in self._taken and not self._awaited_by(image):
                self._taken[image.address] = ""
                yield image_row(image)
        yield from gathered.unused
        yield from self._unused_images()

    def _described(self) -> Rows:
        """The rows that may be about one record, in whichever file they stand."""
        for data in self.gathered.data:
            if data.format.merges:
                yield from self._rows_of(data)
        if pairs := self._with_sidecars():
            yield from sidecars.sidecar_rows(pairs, self._sidecar_context(pairs))

    def _rows_of(self, data: DataFile) -> Rows:
        any_refused = False
        for row in read_file(data.format, self._context(data), not self.uploaded):
            any_refused |= isinstance(row, Refusal)
            yield row
        if any_refused and (self._albums or self._loose):
            for stem in mentioned_stems(data.file, self.options.columns):
                if stem in self._stems:
                    self._waiting[stem] = data.file.name

    def _context(self, data: DataFile) -> Context:
        # The albums share one finder, as thousands of shards may be among them.
        own = None if data.found_in in self.gathered.albums else data.found_in
        finder = self._finder(own)
        scheme, columns = self.dataset.scheme, self.options.columns
        return Context(data.file, finder, self._companions, scheme, columns, self._taken)

    def _with_sidecars(self) -> list[tuple[File, list[File]]]:
        found = self.gathered.sidecars
        return [
            (image, found[stem])
            for image in (self._images(self._albums, self._loose) if found else ())
            if (stem := sidecars.stem_address(image)) in found
            and self._taken.get(image.address, not self._awaited_by(image))
        ]

    def _sidecar_context(self, pairs: list[tuple[File, list[File]]]) -> Context:
        file = pairs[0][1][0]
        beside = file.beside(f"*{file.suffix}")
        scheme, columns = self.dataset.scheme, self.options.columns
        return Context(beside, self._finder(None), (), scheme, columns, self._taken)

    @cached_property
    def _tables(self) -> list[Columns]:
        tables = [
            Columns(x.file.name, roles_in(x.format, self._context(x)))
            for x in self.gathered.data
            if x.format.roles
        ]
        if pairs := self._with_sidecars():
            context = self._sidecar_context(pairs)
            roles = roles_of(sidecars.sidecar_items(pairs), context, sidecars.LAYOUT)
            tables.append(Columns(context.file.name, roles))
        return [each for each in tables if each.roles]

    @cached_property
    def _serve_rows_only(self) -> bool:
        """Images beside a dump may be of posts that are left out."""
        has_records = any(not each.format.adds_to_images for each in self.gathered.data)
        return bool(self.gathered.dumps) or (self.uploaded and has_records)

    @property
    def _albums(self) -> list[Folder]:
        return [] if self._serve_rows_only else self.gathered.albums

    @property
    def _loose(self) -> list[File]:
        return [] if self._serve_rows_only else self.gathered.loose

    @cached_property
    def _stems(self) -> set[str]:
        return {stem_of(each.name) for each in self._images(self._albums, self._loose)}

    def _images(self, folders: Iterable[Folder], loose: Iterable[File]) -> Iterator[File]:
        unique = {each.place: each for each in folders}.values()
        inside = (File(each, name) for each in unique for name in each.names())
        return chain(loose, (each for each in inside if is_image_name(each.name)))

    def _awaited_by(self, image: File) -> str:
        """The file that has to be mended before the image can be a record."""
        unread = (
            name for at, name in self.gathered.awaited.items() if image.address.startswith(at)
        )
        return self._waiting.get(stem_of(image.name)) or next(unread, "")

    def _unused_images(self) -> Iterator[Unused]:
        gathered = self.gathered
        for image in self._images((*gathered.folders, *self.searched), gathered.loose):
            beside = gathered.sidecars.get(sidecars.stem_address(image), [])
            if image.address in self._taken:
                if not self._taken[image.address]:
                    reason = "Its image's record comes from another file."
                    yield from (Unused(each.name, reason) for each in beside)
                continue
            if gathered.dumps:
                self.skipped["images of no imported post"] += 1
                yield Unused(without_author(image.name), "It is the image of no imported post.")
                yield from (Unused(without_author(x.name), "It holds no post.") for x in beside)
                continue
            if awaited := self._awaited_by(image):
                reason = f"It waits for {awaited} to be mended."
            else:
                reason = "No row that could be read names it."
            yield from (Unused(each.name, reason) for each in (image, *beside))

    def _new_finder(self, own: Folder | None) -> Finder:
        """It looks in `own` too, which is the folder that a data file was found in."""
        folders = [*self.searched, *self.gathered.albums]
        if self.uploaded or self.gathered.dumps:
            folders += [DiskFolder(x) for x in {each.folder.place for each in self.gathered.loose}]
        if own and own not in folders:
            folders.append(own)
        if self.searched or self.gathered.loose or (folders and self.uploaded):
            advice = "It is not among the images that were given. Check its name, or add it."
        elif self.uploaded:
            advice = "Upload it with the file, by itself or in a zip."
        else:
            advice = "Name the folder that holds it with --images."
        return Finder(list({each.place: each for each in folders}.values()), advice)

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
        self._taken |= {each.address: "" for each in used}
        yield from unread_columns(dumps[0].file)
