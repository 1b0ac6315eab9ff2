"""The image work of an import, which happens outside any transaction."""

import hashlib
from functools import cached_property

from curation.images import files
from curation.importing.screening import Graveyard
from curation.models import Dataset, Image
from curation.rows import Row

_REMEMBERED = 2000


class Pictures:
    """Reads and stores each image once, however many rows nearby share it."""

    def __init__(self, dataset: Dataset, graveyard: Graveyard, dry_run: bool) -> None:
        self._dataset, self._graveyard, self._dry_run = dataset, graveyard, dry_run
        self._hash_of_key: dict[str, str] = {}
        self._images: dict[str, Image] = {}
        self._unsaved: list[Image] = []

    def take(self, row: Row) -> tuple[Image, set[str]] | None:
        """The row's image and every hash that it is known by. None if it was erased."""
        content, read_hash = None, self._hash_of_key.get(row.image_key, "")
        if not read_hash:
            content = row.read_image()
            read_hash = hashlib.sha256(content).hexdigest()
            if row.image_key:
                self._hash_of_key[row.image_key] = read_hash
        sha256 = row.image_sha256 or read_hash
        if self._graveyard.holds(row, {sha256, read_hash}):
            return None
        if sha256 not in self._images:
            self._images[sha256] = self._find_or_store(sha256, row, content)
        image = self._images[sha256]
        hashes = {sha256, read_hash, image.stored_sha256}
        return None if self._graveyard.holds(row, hashes) else (image, hashes)

    def end_batch(self) -> None:
        """Delete the files that no record came to own, as no erasure would find them."""
        unsaved = {image.sha256: image for image in self._unsaved if image.pk is None}
        if unsaved and not self._dry_run:
            owned = self._dataset.images.filter(sha256__in=unsaved).values_list("sha256", flat=True)
            for sha256 in unsaved.keys() - set(owned):
                files.delete_files(unsaved[sha256])
                self._images.pop(sha256, None)
        self._unsaved.clear()
        if len(self._images) + len(self._hash_of_key) > _REMEMBERED:
            self.forget()

    def forget(self) -> None:
        self._hash_of_key.clear()
        self._images.clear()

    @cached_property
    def _maybe_stored(self) -> set[int]:
        """Spares a query for each new image. One that another import adds is only stored twice."""
        return set(map(hash, self._dataset.images.values_list("sha256", flat=True).iterator()))

    def _find_or_store(self, sha256: str, row: Row, content: bytes | None) -> Image:
        if hash(sha256) in self._maybe_stored:
            for image in self._dataset.images.filter(sha256=sha256):
                return image
        self._maybe_stored.add(hash(sha256))
        content = row.read_image() if content is None else content
        self._unsaved.append(files.store(self._dataset, sha256, content, dry_run=self._dry_run))
        return self._unsaved[-1]
