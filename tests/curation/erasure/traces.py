"""Look for bytes wherever they could lie."""

import io
import zipfile

import pyarrow.parquet


def unpacked(content):
    """The bytes, and whatever is compressed inside them."""
    yield content
    if zipfile.is_zipfile(io.BytesIO(content)) and content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from unpacked(archive.read(name))
    elif content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        yield str(pyarrow.parquet.read_table(io.BytesIO(content)).to_pylist()).encode()


def files_holding(folder, *needles):
    return [
        str(path.relative_to(folder))
        for path in folder.rglob("*")
        if path.is_file()
        and any(needle in each for each in unpacked(path.read_bytes()) for needle in needles)
    ]
