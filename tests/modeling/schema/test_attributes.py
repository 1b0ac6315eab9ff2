"""An attribute is described once, and everything else follows from that."""

import ast
import shutil
from pathlib import Path

import pyarrow.parquet
import pytest

from modeling.schema.attributes import ATTRIBUTES
from tests import factories
from tests.fakes.llm import FakeLLM, says, valid_answer
from tests.faults.team import Team
from tests.site import Site

ROOT = Path(__file__).parents[3]
PACKAGES = ("pairveil", "curation", "annotations", "audits", "exports", "modeling")
AGE = "age_in_years"
LABEL = {"state": "concrete", "subject": "depicted", "note": "34 candles"} | factories.RATINGS


def test_no_other_code_names_an_attribute():
    # In the two files, "location" is a storage option and an HTTP header.
    exempt = {"attributes", "demo", "migrations", "settings.py", "downloads.py"}
    found = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for package in PACKAGES
        for path in (ROOT / package).rglob("*.py")
        if exempt.isdisjoint(path.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in ATTRIBUTES
    ]
    assert found == []


@pytest.fixture
def source(tmp_path):
    """A copy of the source, with one more file and one changed line."""
    copy = tmp_path / "source"
    for folder in (*PACKAGES, "templates"):
        shutil.copytree(ROOT / folder, copy / folder)
    attributes = copy / "modeling/schema/attributes"
    shutil.copy(Path(__file__).with_name("age.py"), attributes / f"{AGE}.py")
    listing = attributes / "__init__.py"
    listing.write_text(listing.read_text().replace('"interests"', f'"interests", "{AGE}"'))
    return {"PYTHONPATH": str(copy), "PYTHONSAFEPATH": "1"}


def answer(request):
    if request.schema and AGE in request.schema["properties"]:
        return says({AGE: LABEL | {"value": "34"}})
    return valid_answer(request) if request.schema else says("Guess: 41")


def test_a_new_kind_takes_one_file_and_one_line(source, tmp_path):
    with FakeLLM() as llm, Site(tmp_path / "site", **source, **llm.env) as site:
        llm.answer = answer
        team = Team(site)
        team.result(team.upload(5))
        assert site.run("propose")["proposed"] == 5
        assert "is a whole number, as stated" in llm.requests[0].text

        body = factories.review_body(**{AGE: LABEL | {"value": "thirty"}})
        task = team.call("POST", "review/next")
        assert task["form"]["labels"][AGE]["value"] == "34"
        refused = team.send("POST", f"review/{task['task']}", json=body).json()["errors"]
        assert [each["code"] for each in refused] == ["not_years"]
        body["labels"][AGE]["value"] = "34"
        while task := team.call("POST", "review/next"):
            team.call("POST", f"review/{task['task']}", json=body)
        assert team.call("GET", "statistics")["by_attribute"][AGE] == 5

        team.call("POST", "audits", json={"name": "first", "sample": {AGE: 2}})
        seat = team.call("POST", "audits/first/next", team.add("auditor", "annotator"))
        assert (seat["attribute"], seat["label"]["value"]) == (AGE, "34")

        site.run("export", "open", "--profile", "public", "--out", tmp_path / "open")
        table = pyarrow.parquet.read_table(tmp_path / "open/dataset.parquet")
        assert table[AGE].to_pylist() == ["older"] * 5

        site.run("export", "v1", "--out", tmp_path / "v1")
        endpoint = ("--endpoint", llm.url, "--model", "m")
        scores = site.run(
            "score", "endpoint", tmp_path / "v1", "--out", tmp_path / "run", *endpoint
        )
        assert scores["by_attribute"][AGE]["p_acc"] == 1
