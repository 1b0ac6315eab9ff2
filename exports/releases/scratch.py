"""Working space that holds records' content, and so must not outlive its process."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from uuid import uuid4

from django.conf import settings
from filelock import FileLock, Timeout

from modeling.files import private_folder


def nameless_file() -> IO[bytes]:
    """A file that is gone when it is closed, even by kill -9."""
    return tempfile.TemporaryFile(dir=_root())


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder. It is locked while in use, which tells it from an abandoned one."""
    clear_abandoned()
    folder = _root() / f"release-{uuid4().hex}"
    lock = folder.with_suffix(".lock")
    try:
        with FileLock(lock):
            folder.mkdir(mode=0o700)
            yield folder
    finally:
        _remove(lock)


def clear_abandoned() -> None:
    for folder in _root().glob("release-*/"):
        lock = folder.with_suffix(".lock")
        with suppress(Timeout), FileLock(lock, timeout=0):
            _remove(lock)


def _remove(lock: Path) -> None:
    shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
    with suppress(OSError):
        lock.unlink()


def _root() -> Path:
    return private_folder(settings.PAIRVEIL_HOME / "scratch")
