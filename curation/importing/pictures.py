"""The image work of an import, which happens outside any transaction."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

from django.core.files.storage import default_storage
from django.db import transaction

from curation.images import files
from curation.images.preparing import prepare
from curation.images.strays import delete_strays
from curation.importing.screening import Tombstones
from curation.models import Dataset, Image, ImportBatch
from curation.rows import Row

_REMEMBERED = 2000


class Pictures:
    """Reads and stores each image once, however many rows nearby share it."""

    def __init__(self, dataset: Dataset, tombstones: Tombstones, dry_run: bool) -> None:
        self._dataset, self._tombstones, self._dry_run = dataset, tombstones, dry_run
        self._hash_of_key: dict[str, str] = {}
        self._images: dict[str, Image] = {}
        # The images that this batch has stored, and the row that says so to a sweep.
        self._stored: list[Image] = []
        self._batch: ImportBatch | None = None

    def image_of(self, row: Row) -> tuple[Image, set[str]] | None:
        """The row's image and every hash that it is known by. None if it was erased."""
        read_hash, content = self._read(row)
        sha256 = row.image_sha256 or read_hash
        if self._tombstones.match(row, {sha256, read_hash}):
            return None
        image, copy = self._images.get(sha256) or self._find(sha256), b""
        if image is None:
            image, copy = self._prepare(sha256, row.read_image() if content is None else content)
        hashes = {sha256, read_hash, image.stored_sha256}
        if self._tombstones.match(row, hashes):
            return None
        if copy and not self._dry_run:
            self._store(image, copy)
        self._images[sha256] = image
        return image, hashes

    def hash_of(self, row: Row) -> str:
        """What its image would be stored under."""
        return row.image_sha256 or self._read(row)[0]

    def discard(self, images: Sequence[Image]) -> None:
        """Their rows are being deleted, so their files go at the end of the batch."""
        if images:
            self._batch = self._batch or self._dataset.import_batches.create()
            self._stored += images
            self.forget()

    def were_swept(self) -> bool:
        """Whether files of this batch may have been deleted. Lock the dataset first."""
        if not self._batch or ImportBatch.objects.filter(pk=self._batch.pk, swept=False).exists():
            return False
        self._batch.delete()
        self._batch = self._dataset.import_batches.create()
        return True

    def store_again(self, row: Row, image: Image) -> None:
        if image.pk is None and not default_storage.exists(image.path):
            files.save(image.path, prepare(row.read_image()).content)

    def end_batch(self) -> None:
        """Delete the files that no record came to own."""
        if self._batch:
            stored = {image.sha256: image for image in self._stored}
            owned = self._dataset.images.filter(sha256__in=stored).values_list("sha256", flat=True)
            strays = (stored[each] for each in stored.keys() - set(owned))
            delete_strays(self._dataset, [name for each in strays for name in files.names(each)])
            self._batch.delete()
            self._stored, self._batch = [], None
            self._images = {sha256: image for sha256, image in self._images.items() if image.pk}
        if len(self._images) + len(self._hash_of_key) > _REMEMBERED:
            self.forget()

    def forget(self) -> None:
        self._hash_of_key.clear()
        self._images.clear()

    @cached_property
    def _maybe_stored(self) -> set[int]:
        """Spares a query for each new image. At worst, another import's image is saved again."""
        return set(map(hash, self._dataset.images.values_list("sha256", flat=True).iterator()))

    def _read(self, row: Row) -> tuple[str, bytes | None]:
        """The file's hash, and its bytes if they had to be read."""
        if known := self._hash_of_key.get(row.image_key):
            return known, None
        content = row.read_image()
        read_hash = hashlib.sha256(content).hexdigest()
        if row.image_key:
            self._hash_of_key[row.image_key] = read_hash
        return read_hash, content

    def _find(self, sha256: str) -> Image | None:
        if hash(sha256) in self._maybe_stored:
            return self._dataset.images.filter(sha256=sha256).first()
        self._maybe_stored.add(hash(sha256))
        return None

    def _prepare(self, sha256: str, content: bytes) -> tuple[Image, bytes]:
        prepared = prepare(content)
        image = Image(
            dataset_id=self._dataset.pk,
            sha256=sha256,
            stored_sha256=prepared.sha256,
            extension=prepared.extension,
            width=prepared.width,
            height=prepared.height,
            fingerprint=prepared.fingerprint,
        )
        return image, prepared.content

    def _store(self, image: Image, content: bytes) -> None:
        if not self._batch:
            with transaction.atomic():
                self._dataset.lock()
                self._batch = self._dataset.import_batches.create()
        self._stored.append(image)
        files.save(image.path, content)
