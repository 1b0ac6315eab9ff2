"""Time and peak memory of reading a table, at the usual size and at ten times that.

    python benchmarks/tables.py

Only reading is measured: no image is decoded, and nothing is stored.
"""

import base64
import multiprocessing
import os
import resource
import tempfile
import time
from pathlib import Path

SIZES = (3221, 32_210)
KINDS = ("csv", "tsv", "parquet", "xlsx")


def write(folder: Path, kind: str, size: int) -> None:
    """The TSV and the Parquet file hold their images. The others name them, with two captions."""
    import pandas

    images = [b"\xff\xd8\xff" + os.urandom(2000) for _ in range(size)]
    captions = [f"Photograph {number} of my kitchen" for number in range(size)]
    path = folder / f"table.{kind}"
    if kind == "parquet":
        pandas.DataFrame({"image": images, "text": captions}).to_parquet(path, row_group_size=100)
    elif kind == "tsv":
        cells = [base64.b64encode(each).decode() for each in images]
        pandas.DataFrame({"image": cells, "text": captions}).to_csv(path, sep="\t", index=False)
    else:
        names = [f"{number}.jpg" for number in range(size)]
        for name in names:
            (folder / name).touch()
        table = pandas.DataFrame({"file": names * 2, "caption": captions + ["A room"] * size})
        (table.to_csv if kind == "csv" else table.to_excel)(path, index=False)


def read(folder: Path, kind: str, size: int) -> None:
    import django

    os.environ.update(DJANGO_SETTINGS_MODULE="pairveil.settings", PAIRVEIL_HOME=f"{folder}/.home")
    django.setup()
    from curation.importing.options import Options
    from curation.importing.reading import reading
    from curation.models import Dataset
    from curation.rows import Row

    start = time.process_time()
    with reading(Dataset(name="main"), [folder], Options()) as reader:
        assert sum(isinstance(each, Row) for each in reader.rows()) == size
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{kind:8}{size:7,} records {time.process_time() - start:6.1f} CPU s {peak:5.0f} MB")


if __name__ == "__main__":
    for kind in KINDS:
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                for step in (write, read):
                    process = multiprocessing.Process(target=step, args=(Path(folder), kind, size))
                    process.start()
                    process.join()
