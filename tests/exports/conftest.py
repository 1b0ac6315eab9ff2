import hashlib
import itertools
import json

import pytest


class Folder:
    """A release on disk, read as an outside script would read it."""

    def __init__(self, path):
        self.path = path

    @property
    def manifest(self):
        return json.loads((self.path / "manifest.json").read_text())

    @property
    def lines(self):
        return [json.loads(line) for line in (self.path / "dataset.jsonl").read_text().splitlines()]

    def line(self, record):
        return next(
            each for each in self.lines if each["datapoint"]["image_sha256"] == record.image.sha256
        )

    def sides(self, split="seed-0"):
        files = (self.path / "splits" / split).glob("*.txt")
        return {id: file.stem for file in files for id in file.read_text().splitlines()}

    def files(self):
        paths = filter(lambda path: path.is_file(), self.path.rglob("*"))
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in paths}

    def sign_again(self):
        """Make the manifest agree with files that were edited."""
        files = {name: hashlib.sha256(data).hexdigest() for name, data in self.files().items()}
        del files["manifest.json"]
        (self.path / "manifest.json").write_text(json.dumps(self.manifest | {"files": files}))

    def data_files(self):
        about = ("manifest.json", "README.md", "croissant.json")
        return {name: data for name, data in self.files().items() if name not in about}


@pytest.fixture
def export(cli, tmp_path):
    """`export("v1", "--no-images")` runs the command, and returns the folder, verified."""
    numbers = itertools.count()

    def run(name, *arguments):
        out = tmp_path / f"release-{next(numbers)}"
        cli("export", name, "--out", out, *arguments)
        assert cli("verify", out)["problems"] == []
        return Folder(out)

    return run
