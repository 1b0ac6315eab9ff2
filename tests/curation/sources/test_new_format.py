"""A format takes one new file and one line."""

import re
import shutil
from pathlib import Path

from tests.curation.importing.samples import pictures, write

ROOT = Path(__file__).parents[3]


def test_the_manuals_example_is_detected_and_imported(site, tmp_path):
    code = tmp_path / "code"
    shutil.copytree(ROOT / "curation", code / "curation")
    formats = code / "curation/sources/formats"
    manual = (ROOT / "docs/development.md").read_text(encoding="utf-8")
    example = re.search(r"## Adding an import format.*?```python\n(.*?)```", manual, re.DOTALL)
    (formats / "alt_text.py").write_text(example[1])
    listed = formats / "__init__.py"
    listed.write_text(
        listed.read_text().replace('    "paper",\n', '    "paper",\n    "alt_text",\n')
    )
    site.process_options["cwd"], site.env["PYTHONPATH"] = code, f"{code}:{ROOT}"

    pictures(tmp_path, "a.jpg")
    file = write(tmp_path / "page.csv", "Src;Alt\na.jpg;My desk\n;No image\n")
    result = site.run("import", file, "--format", "alt-text", status=1)
    assert result["created"] == 1 and "names no image" in result["refused"][0]["reason"]
    assert site.run("import", file, status=1)["unchanged"] == 1
