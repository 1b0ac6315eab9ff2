"""Plain images. The source is their folder's name, and the id is the path inside it."""

from functools import partial

from curation.rows import Row
from curation.sources.folders import File
from curation.sources.image_finder import read_image

NAME = "images"


def image_row(file: File, where: str = "") -> Row:
    source = file.folder.title[:100] or "Images"
    inside = file.name.removeprefix(file.folder.wrapper)
    return Row(
        where or file.name,
        source,
        inside,
        partial(read_image, file),
        image_key=file.address,
        source_guessed=True,
        named_after_file=True,
    )
