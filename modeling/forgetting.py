"""Take erased records out of caches and reports. Needs neither torch nor the ml extra."""

import os
import re
from collections.abc import Collection
from pathlib import Path

# Too short to name an image, and long enough that others are rarely encoded again for it.
PREFIX_LENGTH = 6
REMOVED = '<p class="note" role="note">A part was removed here, as records were erased.</p>'


def forget_images(folder: Path, prefixes: Collection[str]) -> None:
    """Delete what is kept of some images: every such file's name begins with its image's hash."""
    for parent, _, names in os.walk(folder):
        for name in names:
            if name[:PREFIX_LENGTH] in prefixes:
                Path(parent, name).unlink(missing_ok=True)


def without_records(html: str) -> str:
    """A report less its `Report.records` parts. Text is escaped, so it cannot forge a mark."""
    return re.sub(r"<!--records-->.*?<!--/records-->", REMOVED, html, flags=re.DOTALL)
