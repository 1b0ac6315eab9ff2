"""An attribute is described once, and everything else follows from that."""

import ast
from pathlib import Path

from modeling.schema.scheme import PAPER

ROOT = Path(__file__).parents[3]
PACKAGES = ("pairveil", "curation", "annotations", "audits", "exports", "modeling")


def test_no_other_code_names_an_attribute():
    # In the two files, "location" is a storage option and an HTTP header.
    exempt = {"attributes", "demo", "migrations", "settings.py", "downloads.py"}
    found = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for package in PACKAGES
        for path in (ROOT / package).rglob("*.py")
        if exempt.isdisjoint(path.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in PAPER
    ]
    assert found == []
