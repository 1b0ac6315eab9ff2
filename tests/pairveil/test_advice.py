"""Nobody can follow advice such as "use --source" on a page or in the API."""

import ast
import re
from pathlib import Path

import pytest

from pairveil.core.errors import UserError

ROOT = Path(__file__).parents[2]
PACKAGES = ("pairveil", "curation", "annotations", "audits", "exports", "modeling")
FLAG = re.compile(r"[ (`]--[a-z]")
# A whole command is something to type at a terminal, and says so.
WHOLE_COMMAND = re.compile(r"<(code|pre)>.*?</\1>|`[^`]*`|pairveil [a-z].*", re.DOTALL)
# Their messages with a flag are shown by commands alone.
ONLY_IN_COMMANDS = {
    "cli.py",
    "command.py",
    "commands",
    "operations",
    "rebuilding.py",
    "run_folder.py",
    "served.py",
    "serving",
}
# Said only where the import is no upload, and by a command that no job runs.
KNOWN = {
    "Name the folder that holds it with --images.",
    "None of the labelled images was found. Check --images.",
}


def messages(path):
    """A module's strings, without its docstrings and the `flag` of its errors."""
    tree, skipped = ast.parse(path.read_text()), set()
    for node in ast.walk(tree):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or (isinstance(node, ast.keyword) and node.arg == "flag"):
            skipped |= set(ast.walk(node))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in skipped:
            yield node.value


def test_no_message_or_template_names_a_flag():
    texts = [(path, path.read_text()) for path in (ROOT / "templates").rglob("*.html")]
    for package in PACKAGES:
        for path in (ROOT / package).rglob("*.py"):
            if not ONLY_IN_COMMANDS & set(path.relative_to(ROOT).parts):
                texts += [(path, text) for text in messages(path) if not text.startswith("--")]
    assert len(texts) > 1000
    with_flags = [each for each in texts if FLAG.search(WHOLE_COMMAND.sub("", each[1]))]
    assert [(path.name, text) for path, text in with_flags if text not in KNOWN] == []


@pytest.fixture
def refusing(monkeypatch):
    def refuse(*_, **__):
        raise UserError("Name the source.", flag="--source")

    monkeypatch.setattr("curation.people.services.add_person", refuse)


def test_an_errors_flag_shows_in_a_command_alone(refusing, cast, cli, api, pages):
    kim = {"name": "kim", "role": "admin"}
    said = cli("user", "add", "kim", "--role", "admin", status=1)["error"]
    assert said == "Name the source. See --source."
    for reply in (
        api(cast.admin).post("/api/v1/datasets/main/people", kim),
        pages(cast.admin).post("/d/main/people/", kim),
    ):
        assert "Name the source." in reply.text and "--source" not in reply.text
