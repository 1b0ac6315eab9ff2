"""Find the image that a row names."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePath
from urllib.parse import unquote

from curation.images.preparing import MAX_IMAGE_BYTES, SUFFIXES, check_size
from curation.sources.folders import READ_ERRORS, File, Folder, cause_of, folded, stays_inside
from pairveil.core.errors import UserError


class ImageNotFound(UserError):
    pass


def is_image_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def read_image(file: File) -> bytes:
    try:
        with file.open() as opened:
            check_size(size := file.folder.size(file.name))
            return opened.read(min(size, MAX_IMAGE_BYTES))
    except READ_ERRORS as error:
        raise UserError(f"The image {file.name} cannot be read. {cause_of(error)}.") from None


class Finder:
    """Looks beside the data file, then in the image folders, then for the name anywhere in them."""

    def __init__(self, folders: Sequence[Folder], advice: str) -> None:
        self.folders, self._advice = folders, advice

    def read(self, data: File, stated: str, *others: str) -> bytes:
        """`others` are further places where the format's publisher puts the image."""
        return read_image(self.find(data, stated, *others))

    def find(self, data: File, stated: str, *others: str) -> File:
        path, is_address = stated.replace("\\", "/"), "://" in stated
        if is_address:
            path = unquote(path.partition("?")[0])
        places = list(self._places(data, others if is_address else (path, *others)))
        if found := next(filter(File.exists, places), None):
            return found
        for place in places:
            names = filter(is_image_name, place.folder.spellings(place.name))
            if found := _only([File(place.folder, name) for name in names], path):
                return found
        if found := self.by_name(path):
            return found
        if is_address:
            raise UserError(f"The image {stated} is not downloaded for you. {self._advice}")
        if not stays_inside(path):
            raise UserError(f"The image {stated} is outside the file's folder. {self._advice}")
        raise ImageNotFound(f"The image {stated} was not found. {self._advice}")

    def by_name(self, path: str) -> File | None:
        """The one image with this file name or, for a name without a suffix, this stem."""
        name = folded(posixpath.basename(path))
        found = self._by_stem.get(stem_of(name), [])
        if is_image_name(name):
            found = [each for each in found if folded(each.base_name) == name]
        return _only(found, path)

    def named_after(self, word: str) -> list[File]:
        """The images WORD, WORD_…, …_WORD and …_WORD_2, as downloaders name a post's."""
        if exact := self.by_name(word):
            return [exact]
        # A post that is in two folders has its images twice.
        found = {each.base_name: each for each in self._by_word.get(folded(word), [])}
        return [found[name] for name in sorted(found, key=lambda name: (len(name), name))]

    def _places(self, data: File, paths: Sequence[str]) -> Iterator[File]:
        for path in paths:
            if stays_inside(path):
                yield data.beside(path)
                yield from (File(folder, posixpath.normpath(path)) for folder in self.folders)

    @cached_property
    def _by_stem(self) -> dict[str, list[File]]:
        index: dict[str, list[File]] = {}
        for folder in self.folders:
            for name in filter(is_image_name, folder.names()):
                index.setdefault(stem_of(name), []).append(File(folder, name))
        return index

    @cached_property
    def _by_word(self) -> dict[str, list[File]]:
        index: dict[str, list[File]] = {}
        for stem, files in self._by_stem.items():
            words = re.split(r"[\W_]+", re.sub(r"[_ -]\d{1,3}$", "", stem))
            for word in {words[0], words[-1]}:
                index.setdefault(word, []).extend(files)
        return index


def stem_of(path: str) -> str:
    """What all spellings of an image's path share."""
    name = folded(posixpath.basename(path))
    return posixpath.splitext(name)[0] if is_image_name(name) else name


def _only(found: list[File], path: str) -> File | None:
    """Of several files, the one in the stated folder, or the one spelt as stated."""
    name = posixpath.basename(path)
    if len(found) > 1:
        found = [x for x in found if folded(f"/{x.name}").endswith(folded(f"/{path}"))] or found
        found = [x for x in found if name in (x.base_name, PurePath(x.name).stem)] or found
    if len(found) > 1:
        raise UserError(
            f"{len(found)} images are named {name}, such as {found[0].name} and "
            f"{found[1].name}. State the path of the right one."
        )
    return found[0] if found else None
