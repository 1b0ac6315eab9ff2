"""A release as a zip that is written while it is sent."""

import io
from collections.abc import Iterator
from typing import Any, cast
from zipfile import ZIP_DEFLATED, ZipFile

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from exports.models import Release
from exports.releases import contents, store
from exports.releases.writing.bundle import IMAGES, SPLITS
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User


class _Buffer(io.RawIOBase):
    """Holds what ZipFile writes until it is sent."""

    def __init__(self) -> None:
        self._waiting = bytearray()

    def write(self, data: Any) -> int:
        self._waiting += data
        return len(data)

    def take(self) -> bytes:
        taken, self._waiting = bytes(self._waiting), bytearray()
        return taken


def download(release: Release, user: User, splits_only: bool = False) -> StreamingHttpResponse:
    name = f"{release.dataset.name}-{release.name}{'-splits' if splits_only else ''}"
    stream = _zipped(release, SPLITS if splits_only else "")
    # Opens the release, so that a refusal comes now and not halfway through a reply.
    next(stream)
    action = "downloaded a release's splits" if splits_only else "downloaded a release"
    log_access(user, release.dataset_id, action, f"{release.name} ({release.profile})")
    disposition = cast(str, content_disposition_header(True, f"{name}.zip"))
    return StreamingHttpResponse(
        stream, content_type="application/zip", headers={"Content-Disposition": disposition}
    )


def _zipped(release: Release, prefix: str) -> Iterator[bytes]:
    buffer = _Buffer()
    with store.opened(release) as bundle:
        paths = [path for path in contents.paths(bundle) if path.startswith(prefix)]
        yield b""
        with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
            for path in paths:
                # Images are compressed already.
                archive.compresslevel = 0 if path.startswith(IMAGES) else 1
                with archive.open(path, "w", force_zip64=bundle.needs_zip64(path)) as member:
                    for chunk in contents.chunks(release.dataset_id, bundle, path):
                        member.write(chunk)
                        yield buffer.take()
        yield buffer.take()
